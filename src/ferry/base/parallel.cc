#include <ferry/base/parallel.h>
#include <omp.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <exception>
#include <fstream>
#include <limits>
#include <mutex>
#include <utility>

namespace ferry::detail {
namespace {

constexpr std::size_t most_stretches = 32;

struct alignas(128) stretch {
  std::atomic<std::size_t> next;
  std::size_t end;
};

thread_local unsigned this_worker = 0;

/// When other programs have the cores, every region waits a time slice for its last thread, and one
/// thread alone is many times quicker. This notices that, and says so for a while.
class crowding {
 public:
  using clock = std::chrono::steady_clock;

  bool holds(clock::time_point now) const { return now < until_; }

  /// `delay` is how long the last thread of a region took to start.
  void observe(clock::duration delay) {
    constexpr auto time_slice = std::chrono::milliseconds(1);
    late_in_a_row_ = delay > time_slice ? late_in_a_row_ + 1 : 0;
    if (late_in_a_row_ >= 3) until_ = clock::now() + 16 * delay;
  }

 private:
  clock::time_point until_;
  unsigned late_in_a_row_ = 0;
};

thread_local crowding busy_machine;

/// Each thread starts on its own stretch of the tasks, which keeps data in that core's cache from
/// one pass to the next, and then helps the others.
class job {
 public:
  job(unsigned threads, std::size_t count, function_ref<void(std::size_t)> task)
      : task_(task),
        count_(count),
        used_(std::min<std::size_t>({threads, count, most_stretches})),
        first_failed_(count) {
    for (std::size_t s = 0; s != used_; ++s) {
      stretches_[s].next.store(count * s / used_, std::memory_order_relaxed);
      stretches_[s].end = count * (s + 1) / used_;
    }
  }

  void join(std::size_t worker, std::size_t team) {
    if (const auto delay = crowding::clock::now() - start_;
        delay > std::chrono::microseconds(500)) {
      const std::scoped_lock lock(mutex_);
      longest_delay_ = std::max(longest_delay_, delay);
    }
    if (count_ <= team) {
      if (worker < count_) run(worker);
      return;
    }
    for (std::size_t s = 0; s != used_; ++s) {
      stretch& from = stretches_[(worker + s) % used_];
      while (from.next.load(std::memory_order_relaxed) < from.end) {
        if (const std::size_t i = from.next++; i < from.end) run(i);
      }
    }
  }

  crowding::clock::duration longest_delay() const { return longest_delay_; }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void run(std::size_t i) {
    try {
      if (i < first_failed_.load(std::memory_order_relaxed)) task_(i);
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (i < first_failed_) {
        first_failed_ = i;
        failure_ = std::current_exception();
      }
    }
  }

  std::array<stretch, most_stretches> stretches_;
  function_ref<void(std::size_t)> task_;
  std::size_t count_;
  std::size_t used_;
  std::atomic<std::size_t> first_failed_;
  std::exception_ptr failure_;
  std::mutex mutex_;
  crowding::clock::time_point start_ = crowding::clock::now();
  crowding::clock::duration longest_delay_{};
};

/// OpenMP sees every core of the machine, but threads beyond a cgroup's quota only get throttled.
unsigned cpu_quota() {
  long quota = 0;
  long period = 0;
  if (!(std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)) {  // Version 1 has two files.
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") >> quota;
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::numeric_limits<unsigned>::max();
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
  if (threads < 2 || count < 2 || busy_machine.holds(crowding::clock::now())) {
    for (std::size_t i = 0; i != count; ++i) task(i);
    return;
  }
  job shared(threads, count, task);
  // Always the same number of threads: GCC's runtime ends those that a region does not use.
#pragma omp parallel num_threads(threads)
  {
    const unsigned outer = std::exchange(this_worker, omp_get_thread_num());
    shared.join(this_worker, omp_get_num_threads());
    this_worker = outer;
  }
  busy_machine.observe(shared.longest_delay());
  shared.rethrow();
}

unsigned worker_index() { return this_worker; }

std::size_t tasks_for(std::size_t grains, unsigned threads) {
  if (threads < 2 || grains < 2) return 1;
  if (grains < threads) return grains;
  if (grains < 16 * threads) return threads;
  return threads * std::clamp<std::size_t>(grains / threads / 12, 4, 16);
}

void run_ranges(unsigned threads, std::size_t count, std::size_t grain,
                function_ref<void(std::size_t, std::size_t)> part) {
  const std::size_t tasks = tasks_for(count / grain, threads);
  if (tasks < 2) return part(0, count);
  run_tasks(threads, tasks,
            [&](std::size_t i) { part(count * i / tasks, count * (i + 1) / tasks); });
}

}  // namespace ferry::detail
