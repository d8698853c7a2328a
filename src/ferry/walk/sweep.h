#pragma once

#include <ferry/base/copy.h>
#include <ferry/walk/partition.h>
#include <ferry/walk/table.h>

#include <cstdint>

// How copying, in either direction, is shared among threads.

namespace ferry::detail {

/// What copying `count` elements costs, in the time that one byte of a large array takes.
FERRY_INLINE weight copy_weight(const layout& type, std::uint64_t count) {
  constexpr std::uint64_t per_block = 64;
  return {count, per_block + count * type.copy_cost};
}

/// A partition of work items that copy about `bytes` in all. A small job stays on
/// the calling thread.
template <class Weigh, class Each = decltype(every_index)>
class sweeper {
 public:
  sweeper(unsigned threads, wave range, std::uint64_t bytes, Weigh weigh, Each each)
      : shares_(
            bytes + 64 * std::uint64_t{range.last - range.first} < least_for_threads ? 1 : threads,
            range, each, weigh) {}

  sweeper(unsigned threads, std::uint32_t count, std::uint64_t bytes, Weigh weigh,
          Each each = every_index)
      : sweeper(threads, wave{0, count}, bytes, weigh, each) {}

  sweeper(unsigned threads, wave range, const weighed_chunks& known, Weigh weigh, Each each)
      : shares_(known.starts.back() < least_for_threads ? 1 : threads, range, each, weigh, known) {}

  template <class Task>
  void run(Task task) const {
    shares_.run(grain, task);
  }

 private:
  static constexpr std::uint64_t grain = 16 << 10;
  static constexpr std::uint64_t least_for_threads = 256 << 10;

  partition<Each, Weigh> shares_;
};

}  // namespace ferry::detail
