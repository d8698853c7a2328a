#pragma once

#include <ferry/walk/copy.h>
#include <ferry/walk/partition.h>
#include <ferry/walk/table.h>

#include <cstdint>

// One pass over all the records of a table, to copy their blocks in either direction.

namespace ferry::detail {

/// What copying `count` elements costs, in the time that one byte of a large array takes.
FERRY_INLINE weight copy_weight(const layout& type, std::uint64_t count) {
  constexpr std::uint64_t per_block = 96;
  constexpr std::uint64_t per_member = 24;
  const std::uint64_t members = type.dense ? 0 : type.runs.size() + type.slots.size();
  return {count, per_block + count * (type.size[flat_geometry] + members * per_member)};
}

/// Asks for the host memory of a record that will be copied soon.
template <bool ForWriting>
FERRY_INLINE void prefetch_ahead(const table& records, std::uint32_t index) {
  constexpr std::uint32_t distance = 16;
  if (index + distance >= records.size()) return;
  const block& soon = records[index + distance];
  if (soon.count == 0) return;
  prefetch_block<ForWriting>(soon.address, soon.count * soon.type().size[host_geometry]);
}

/// Splits work items 0 to `count - 1`, which copy about `bytes` in all, among threads. A small job
/// stays on the calling thread.
template <class Weigh>
class sweeper {
 public:
  sweeper(unsigned threads, std::uint32_t count, std::uint64_t bytes, Weigh weigh)
      : threads_(bytes + 128 * std::uint64_t{count} < least_for_threads ? 1 : threads),
        count_(count),
        weigh_(weigh) {
    if (threads_ > 1) shares_.measure(threads_, {0, count}, weigh);
  }

  /// As `partition::run`. It allocates nothing.
  template <class Task>
  void run(Task task) const {
    if (threads_ > 1) return shares_.run(threads_, grain, weigh_, task);
    task([&](auto&& visit) {
      for (std::uint32_t i = 0; i != count_; ++i) {
        if (const weight work = weigh_(i); work.units != 0) visit(piece{i, 0, work.units, 0});
      }
    });
  }

 private:
  static constexpr std::uint64_t grain = 32 << 10;
  static constexpr std::uint64_t least_for_threads = 512 << 10;

  unsigned threads_;
  std::uint32_t count_;
  Weigh weigh_;
  partition shares_;
};

}  // namespace ferry::detail
