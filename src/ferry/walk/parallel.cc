#include <ferry/walk/parallel.h>
#include <omp.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <fstream>
#include <limits>
#include <mutex>

namespace ferry::detail {
namespace {

/// OpenMP sees every core of the machine, but threads beyond a cgroup's quota only get throttled.
unsigned cpu_quota() {
  long quota = 0;
  long period = 0;
  if (!(std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period) || quota <= 0 || period <= 0) {
    return std::numeric_limits<unsigned>::max();
  }
  return static_cast<unsigned>((quota + period - 1) / period);
}

}  // namespace

unsigned thread_count(unsigned requested) {
  if (requested != 0) return requested;
  // Memory bandwidth is used up well before this many.
  constexpr unsigned most = 32;
  static const unsigned limit = std::min(cpu_quota(), most);
  return omp_in_parallel() != 0 ? 1 : std::min<unsigned>(limit, omp_get_max_threads());
}

void run_tasks(unsigned threads, std::size_t count, function_ref<void(std::size_t)> task) {
  if (threads < 2 || count < 2) {
    for (std::size_t i = 0; i != count; ++i) task(i);
    return;
  }
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::size_t first_failed = count;
  std::exception_ptr failure;
  // Always the same number of threads: GCC's runtime ends those that a region does not use.
#pragma omp parallel num_threads(threads)
  for (std::size_t i = next++; i < count; i = next++) {
    try {
      task(i);
    } catch (...) {
      next = count;
      const std::scoped_lock lock(mutex);
      if (i < first_failed) {
        first_failed = i;
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

void run_ranges(unsigned threads, std::size_t count, std::size_t grain,
                function_ref<void(std::size_t, std::size_t)> part) {
  const std::size_t tasks = std::min(count / grain, threads * tasks_per_thread);
  if (threads < 2 || tasks < 2) return part(0, count);
  run_tasks(threads, tasks, [&](std::size_t i) { part(count * i / tasks, count * (i + 1) / tasks); });
}

}  // namespace ferry::detail
