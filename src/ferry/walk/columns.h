#pragma once

#include <ferry/base/branchless.h>
#include <ferry/format/config.h>
#include <ferry/layout/scope.h>
#include <ferry/walk/lanes.h>
#include <ferry/walk/table.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

// Layouts are interpreted for many elements at a time: one slot of all of them, then the next.
// Each decision is then made once per column, and the loops that remain are short and plain.

namespace ferry::detail {

/// Work on a column comes in bursts, which the processor's own prefetcher does not keep ahead of.
inline constexpr std::size_t prefetch_distance = 2048;

/// Up to `column_length` elements of one type, from one block or from several.
struct rows {
  rows() {}  // NOLINT(modernize-use-equals-default): leaves it uninitialised.

  strided elements() const { return {{frames, size}}; }

  const layout* type;
  std::size_t size;
  union {
    frame frames[column_length];
  };
  std::uint32_t children[column_length];  ///< The record of each element's first slot.
};

struct address_range {
  std::uintptr_t begin;
  std::uintptr_t end;
};

/// Where one slot of each row leads.
struct column {
  const std::uint64_t* capacities() const { return grows ? capacity : count; }

  const std::byte* address[column_length];
  std::uint64_t count[column_length];
  std::uint8_t choice[column_length];  ///< Set only for an optional or a variant.
  std::uint8_t array;                  ///< The slot that cursors point into, or else 0.
  std::uint64_t alignment;             ///< What the rule asks of all.
  bool or_null;                        ///< The rule lets all be null.
  std::uint64_t nulls;    ///< A bit for each array that is null for that reason. Its count is 0.
  bool may_grow = false;  ///< Set it to accept capacities.
  bool grows = false;     ///< There are some, and `capacity` is filled.
  std::uint64_t capacity[column_length];
  address_range hull;  ///< In an arena, what all the blocks lie in. Reversed if there are none.
};

/// Whether an array whose rule allows it is null in spite of its count.
FERRY_INLINE bool is_absent(const std::byte* address, std::uint64_t count) {
  return both(address == nullptr, static_cast<std::int64_t>(count) > 0);
}

/// Whether the records of one slot of some rows have the null arrays and the alternatives that a
/// column has. Only a rule that allows it makes an array null.
FERRY_INLINE bool have_same_states(const table& records, const rows& elements, std::uint32_t index,
                                   const column& found) {
  const site& first = *elements.type->slots[index].site;
  const auto record = [&](std::size_t i) -> const block& {
    return records[elements.children[i] + index];
  };
  std::uint64_t differs = found.nulls;
  for (std::size_t i = 0; found.or_null && i != elements.size; ++i)
    differs ^= choose(record(i).state == state::null, 1, 0) << i;
  for (std::size_t i = 0; first.alternatives > 1 && i != elements.size; ++i)
    differs |= record(i).site_id ^ (first.id + found.choice[i]);
  return differs == 0;
}

/// Asks for the records that the duplicates among these slots stand for, which may be anywhere.
FERRY_INLINE void prefetch_originals(const table& records, const site& how,
                                     std::span<const std::uint32_t> children,
                                     std::uint32_t slot_index) {
  if (!how.borrows() || how.target->slots.empty()) return;
  for (const std::uint32_t first : children) {
    const block& child = records[first + slot_index];
    __builtin_prefetch(&records[choose(child.state == state::duplicate, child.link, 0)].link);
  }
}

/// `offset_of` for the records of links on the host, in turn. Many lead into the same pool.
class target_finder {
 public:
  explicit target_finder(const table& records) : table_(records) {}

  /// The result means nothing for a link that is null or empty.
  FERRY_INLINE std::uint64_t operator()(const block& record) {
    if (record.state == state::duplicate) return table_.offset_of(record.link);
    if (record.state != state::pooled) return record.offset;
    if (record.link != pool_) [[unlikely]]
      start_ = table_.offset_of(pool_ = record.link);
    return start_ + record.offset;
  }

 private:
  const table& table_;
  std::uint32_t pool_ = block::none;
  std::uint64_t start_ = 0;
};

/// Gathers elements into rows, and calls `process(rows)` on them. Those of one type stay in order.
template <class Process>
class row_queue {
 public:
  row_queue(const table& records, Process process)
      : table_(records), in_(records.side.geometry()), process_(process) {}

  /// Elements `first` to `last` of a record whose first child is `children`. It only prefetches
  /// them.
  FERRY_INLINE void add(std::uint32_t record, std::uint64_t first, std::uint64_t last,
                        std::uint32_t children) {
    const layout& type = table_[record].type();
    rows& batch = lanes_.of(type, process_);
    const std::uint64_t size = type.size[in_];
    const std::uint32_t slots = type.slots.size();
    const std::byte* element = table_[record].address + first * size;
    std::uint32_t child = children + first * slots;
    const bool is_long = last - first > column_length;
    __builtin_prefetch(element);
    __builtin_prefetch(element + size - 1);
    while (first != last) {
      std::size_t row = batch.size;
      const std::size_t end = row + std::min<std::uint64_t>(column_length - row, last - first);
      for (; row != end; ++row, ++first, element += size, child += slots) {
        if (is_long) __builtin_prefetch(element + prefetch_distance);
        batch.frames[row] = {element, &type, first, record};
        batch.children[row] = child;
      }
      batch.size = end;
      if (end == column_length) lanes<rows>::flush(batch, process_);
    }
  }

  FERRY_INLINE void flush() { lanes_.flush_all(process_); }

 private:
  const table& table_;
  geometry in_;
  Process process_;
  lanes<rows> lanes_;
};

}  // namespace ferry::detail
