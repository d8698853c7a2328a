#pragma once

#include <ferry/base/copy.h>
#include <ferry/walk/partition.h>
#include <ferry/walk/sheets.h>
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

inline std::uint64_t leaf_bytes(const table& records) {
  std::uint64_t bytes = 0;
  for (const sheet& part : records.sheets) bytes += part.bytes;
  return records.leaves.size() != 0 ? bytes : 0;
}

/// The same over a table's leaves, if it has any.
class leaf_sweeper {
 public:
  explicit leaf_sweeper(const table& records)
      : table_(records),
        shares_(records.threads, records.leaves.size() != 0 ? records.sheets.size() : 0,
                leaf_bytes(records) + 32 * records.leaves.size(), weigh{&records}) {}

  /// Here `each(visit)` calls `visit(leaf, kind)`.
  template <class Task>
  void run(Task task) const {
    if (table_.leaves.size() == 0) return;
    shares_.run([&](auto each_piece) {
      task([&](auto visit) FERRY_INLINE_LAMBDA {
        each_piece([&](const piece& work) FERRY_INLINE_LAMBDA {
          const sheet& part = table_.sheets[work.record];
          for_each_leaf(table_, part, work.first, work.last, leaf_kinds(table_, part).all(), visit);
        });
      });
    });
  }

 private:
  struct weigh {
    weight operator()(std::uint32_t i) const {
      const sheet& part = records->sheets[i];
      const std::uint64_t count = part.children.last - part.children.first;
      return {count, part.bytes + 32 * count};
    }
    const table* records;
  };

  const table& table_;
  sweeper<weigh> shares_;
};

}  // namespace ferry::detail
