#pragma once

#include <ferry/walk/columns.h>
#include <ferry/walk/partition.h>
#include <ferry/walk/reader.h>
#include <ferry/walk/table.h>

#include <algorithm>
#include <atomic>
#include <cstdint>

// Goes over the slots of an earlier walk again, to see whether they still lead where they did.

namespace ferry::detail {

/// Whether a gathered container gives what its record has.
bool has_same_elements(const table& records, const extent& now, const block& then);

/// Whether a host slot leads to what its record says. Values that were gathered may differ.
bool is_unchanged(const table& records, const extent& now, const block& then);

/// Whether slot `index` of all these host elements is plain and unchanged. If not, ask about each.
bool column_is_unchanged(reader& host, const table& records, const rows& elements,
                         std::uint32_t index);

/// Whether a record is of one object, and its slot is a pointer that still leads there. That is
/// enough to read the object, and lets a list fill a column. The slot's holder must be safe to
/// read.
bool is_still_pointed_at(const table& records, std::uint32_t index);

/// Calls `check(range, threads)` on ranges of records, in order, and stops if it returns false. If
/// `threads` is not 1, the objects of a range may be read in any order.
bool all_stretches(const table& records, function_ref<bool(wave, unsigned)> check);

/// Calls `check(rows)` on every element that has slots, where `check` is one thread's result of
/// `make_check()`, and stops if one returns false. An object is checked only after the slot that
/// leads to it has passed, so that memory which the host has freed is not read.
template <class MakeCheck>
bool replay(const table& records, MakeCheck make_check) {
  const auto check_all = [&](auto each) {
    auto check = make_check();
    bool good = true;
    std::uint32_t unchecked = block::none;  // The first record whose slot may still be queued.
    std::size_t queued = 0;                 // Records, since then.
    row_queue queue(records, [&](const rows& elements) { good = good && check(elements); });
    each([&](const piece& work) FERRY_INLINE_LAMBDA {
      const block& record = records[work.record];
      if (record.has(block::region) ||
          (work.record >= unchecked &&
           (queued >= column_length || !good || !is_still_pointed_at(records, work.record)))) {
        queue.flush();
        unchecked = block::none;
        queued = 0;
      }
      if (good) queue.add(work.record, work.first, work.last, record.link);
      unchecked = std::min(unchecked, record.link);
      ++queued;
    });
    queue.flush();
    return good;
  };
  return all_stretches(records, [&](wave range, unsigned threads) {
    std::atomic<bool> good = true;
    partition(threads, range, records_where(records, is_walked), slot_weights(records))
        .run(48, [&](auto each) {
          if (good && !check_all(each)) good = false;
        });
    return good.load();
  });
}

}  // namespace ferry::detail
