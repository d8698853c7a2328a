#pragma once

#include <ferry/format/config.h>
#include <ferry/layout/root_type.h>
#include <ferry/walk/footprint.h>
#include <ferry/walk/table.h>

#include <array>
#include <cstdint>
#include <span>

// Most blocks are plain arrays that hang from one large array of structs. A walk leaves those until
// last, in *sheets*, and can keep each as a 16-byte `leaf` in place of a 40-byte record.

namespace ferry::detail {

/// Whether a block's slots go in sheets. It depends on nothing but the block's type and count.
FERRY_INLINE bool has_sheets(const layout& type, std::uint64_t count) {
  return type.ends_in_leaves && count * type.slots.size() >= 48;
}

/// What all the leaves of one slot of a sheet have in common, as a record with no count.
struct leaf_kind {
  block model;
  std::uint64_t size;        ///< Of an element.
  std::uint64_t terminator;  ///< In bytes.
};

/// Calls `visit(leaf, kinds[slot])` on leaves `first` to `last` of a sheet.
template <class Kind, class Visit>
FERRY_INLINE void for_each_leaf(const table& records, const sheet& part, std::uint64_t first,
                                std::uint64_t last, std::span<const Kind> kinds, Visit visit) {
  leaf* const leaves = &records.leaves[part.children.first - records.size()];
  if (kinds.size() == 1) {
    const Kind only = kinds[0];
    for (; first != last; ++first) visit(leaves[first], only);
    return;
  }
  for (std::size_t k = first % kinds.size(); first != last;
       ++first, k = k + 1 == kinds.size() ? 0 : k + 1) {
    visit(leaves[first], kinds[k]);
  }
}

/// One for each slot of a sheet.
class leaf_kinds {
 public:
  leaf_kinds(const table& records, const sheet& part);

  std::span<const leaf_kind> all() const { return {kinds_.data(), size_}; }

 private:
  std::array<leaf_kind, most_leaf_slots> kinds_;
  std::size_t size_ = 0;
};

/// Cuts the slots of `parents` into sheets, numbered from the end of the table on. Returns how many
/// slots there are.
std::uint64_t add_sheets(table& records, std::span<const std::uint32_t> parents);

/// Reads a sheet's slots into `out`, unless that is null, and marks their memory. Returns false,
/// having marked nothing, if one of them is too large or unusual to be a leaf.
bool read_leaves(const table& records, sheet& part, leaf* out, marks* seen);

/// Writes the records that a sheet's leaves stand for.
void spell_out(const table& records, const sheet& part, const leaf* leaves, block* out);

/// Replaces all of a table's leaves by records.
void spell_out(table& records);

/// The threads that a table's sheets are worth.
unsigned threads_for_sheets(const table& records);

}  // namespace ferry::detail
