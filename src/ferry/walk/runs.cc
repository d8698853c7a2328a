#include <ferry/base/parallel.h>
#include <ferry/walk/ranges.h>
#include <ferry/walk/runs.h>

#include <algorithm>
#include <atomic>
#include <mutex>

namespace ferry::detail {
namespace {

constexpr std::uint32_t chunk = 1024;

/// A run ends at a long jump, so that one block on the stack does not make it span the heap.
constexpr std::uintptr_t longest_jump = std::uintptr_t{1} << 18;

/// The memory that one run spans. No run leaves its chunk of records.
struct hull {
  std::uintptr_t begin;
  std::uintptr_t end;
  std::uint32_t chunk;
};

wave records_of(const table& records, std::uint32_t c) {
  return {c * chunk, c * chunk + std::min(chunk, records.size() - c * chunk)};
}

/// Returns false if there are so many that sorting the blocks themselves is as quick.
bool find_runs(const table& records, raw_vector<hull>& all) {
  const std::size_t most = 64 + records.size() / 128;
  std::mutex mutex;
  std::atomic<bool> too_many = false;
  run_ranges(records.size() > 4 * chunk ? records.threads : 1, (records.size() + chunk - 1) / chunk,
             1, [&](std::size_t first, std::size_t last) {
               hull runs[2 * chunk];
               std::size_t count = 0;
               for (std::uint32_t c = first; c != last && !too_many.load(std::memory_order_relaxed);
                    ++c) {
                 hull run = {0, 0, c};
                 for_each_range(records, records_of(records, c),
                                [&](std::uintptr_t begin, std::uint64_t bytes, std::uint32_t)
                                    FERRY_INLINE_LAMBDA {
                                      if (begin - run.end > longest_jump || run.end == 0) {
                                        if (run.end != 0) runs[count++] = run;
                                        run.begin = begin;
                                      }
                                      run.end = begin + bytes;
                                    });
                 if (run.end != 0) runs[count++] = run;
                 if (count < chunk / 4 && c + 1 != last) continue;
                 const std::scoped_lock lock(mutex);
                 if (all.size() + count > most) {
                   too_many = true;
                   return;
                 }
                 all.resize(all.size() + count);
                 std::copy_n(runs, count, all.end() - count);
                 count = 0;
               }
             });
  return !too_many;
}

}  // namespace

std::vector<wave> suspect_records(const table& records) {
  raw_vector<hull> runs;
  if (!find_runs(records, runs)) return {{0, records.size()}};
  std::ranges::sort(runs, {}, &hull::begin);
  std::vector<std::uint32_t> chunks;
  std::uintptr_t end = 0;
  for (std::size_t i = 0; i != runs.size(); ++i) {
    if (runs[i].begin < end || (i + 1 != runs.size() && runs[i + 1].begin < runs[i].end)) {
      chunks.push_back(runs[i].chunk);
    }
    end = std::max(end, runs[i].end);
  }
  std::ranges::sort(chunks);
  std::vector<wave> suspects;
  for (const std::uint32_t c : chunks) {
    const wave next = records_of(records, c);
    if (suspects.empty() || suspects.back().last < next.first) suspects.push_back(next);
    suspects.back().last = next.last;
  }
  return suspects;
}

}  // namespace ferry::detail
