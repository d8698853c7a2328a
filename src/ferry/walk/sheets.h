#pragma once

#include <ferry/base/function_ref.h>
#include <ferry/format/config.h>
#include <ferry/walk/columns.h>
#include <ferry/walk/table.h>

#include <cstddef>
#include <cstdint>
#include <span>

// Cuts arrays into sheets, and goes through their rows.

namespace ferry::detail {

/// In an arena, an array of bools must be visited, and so needs a record.
inline bool leads_to_leaf(const slot& member, const side& from) {
  return leads_to_leaf(member) && (from.what == side::host || member.site->target->bools.empty());
}

FERRY_INLINE bool may_have_sheets(const table& records, const layout& type) {
  return records.side.what == side::host ? type.ends_in_leaves || type.points_at_leaves
                                         : type.ends_in_leaves && !type.has_bools_in_leaves;
}

/// Fewer slots than this are quicker with records.
inline constexpr std::uint64_t fewest_in_sheets = 48;

/// Whether a block's slots go in sheets, as far as its type and count can say.
FERRY_INLINE bool has_sheets(const table& records, const layout& type, std::uint64_t count) {
  return may_have_sheets(records, type) && count * type.slots.size() >= fewest_in_sheets;
}

/// Whether they otherwise would, if its pointers all led into pools.
inline bool may_end_in_pools(const table& records, const block& record) {
  const layout& type = record.type();
  return type.may_end_in_pools && !may_have_sheets(records, type) &&
         record.count * type.slots.size() >= fewest_in_sheets;
}

/// About the most slots that a sheet has.
inline constexpr std::uint64_t longest_sheet = 2048;

/// How many slots the elements of `parents` have, up to an absurd number.
std::uint64_t count_slots(const table& records, std::span<const std::uint32_t> parents);

/// Cuts those slots, which are `total`, into sheets, numbered from the end of the table on.
void add_sheets(table& records, std::span<const std::uint32_t> parents, std::uint64_t total);

/// Adds a sheet below each of those from `first` on that is `filled`. Returns how many slots they
/// have.
std::uint64_t add_sheets_below(table& records, std::size_t first);

/// Once those sheets have records, lets later passes visit the pointers among them on many threads.
void add_wave_of_pointers(table& records, std::size_t first);

/// The threads that a table's sheets are worth.
unsigned threads_for_sheets(const table& records);

/// Calls `test` on each of `sheets`, on many threads, and stops if it returns false. A sheet is
/// tested only once the one above it has passed.
bool all_sheets(const table& records, std::span<const sheet> sheets,
                function_ref<bool(const sheet&)> test);

/// Whether one slot of a sheet with leaves has the kind of rule that a column has.
inline bool has_rules_of(const sheet& part, std::size_t slot, const column& found) {
  return part.grows(slot) == found.grows && part.alignment(slot) == found.alignment &&
         part.arrays[slot] == found.array;
}

/// The rows of a sheet, a column at a time.
class sheet_rows {
 public:
  /// Those on the table's own side. Below another sheet, it needs that one's leaves.
  sheet_rows(const table& records, const sheet& part);

  /// Those in an arena that was written from the table.
  sheet_rows(const table& records, const sheet& part, const side& arena);

  sheet_rows(const sheet_rows&) = delete;
  sheet_rows& operator=(const sheet_rows&) = delete;

  /// The next `count` rows, which is at most `column_length`. They last until the next call.
  strided take(std::size_t count);

 private:
  void start(const table& records, const sheet& part, const std::byte* array, geometry in);

  frame array_;  ///< Stands for the holder of every row below, since no rule there reads it.
  frame next_;
  std::uint64_t stride_ = 0;
  const leaf* pointers_ = nullptr;
  const leaf* last_pointer_ = nullptr;  ///< Of any sheet.
  rows taken_;
};

}  // namespace ferry::detail
