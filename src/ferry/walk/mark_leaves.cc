#include <ferry/walk/expander.h>
#include <ferry/walk/mark_leaves.h>
#include <ferry/walk/run_marker.h>
#include <ferry/walk/sheets.h>

#include <algorithm>
#include <utility>

namespace ferry::detail {
namespace {

/// The memory of one slot's leaves, in turn.
class slot_memory {
 public:
  slot_memory(const table& records, const sheet& part, std::size_t slot)
      : table_(records),
        next_(&records.leaves[part.children.first - records.size() + slot]),
        step_(part.type->slots.size()),
        how_(*part.type->slots[slot].site) {}

  bool is_container() const { return how_.storage == storage::sequence; }

  /// Moves on one leaf, and calls `visit(address, bytes)` unless it is empty.
  template <class Visit>
  FERRY_INLINE void take(Visit visit) {
    const leaf* const now = std::exchange(next_, next_ + step_);
    std::uint64_t count = now->count();
    if (count - 1 >= leaf::most_elements) [[unlikely]] {
      const long_leaf sizes = table_.sizes_of_leaf(now - table_.leaves.data());
      count = sizes.count + (is_container() ? 0 : sizes.spare);
      if (count == 0) return;
    }
    visit(now->address(), count * size_ + terminator_);
  }

 private:
  const table& table_;
  const leaf* next_;
  std::size_t step_;
  const site& how_;
  std::uint64_t size_ = how_.target->size[host_geometry];
  std::uint64_t terminator_ = how_.terminated ? size_ : 0;
};

/// A container's elements have no memory of their own if they lie in its row.
template <class Mark>
FERRY_INLINE void mark_all(const table& records, const sheet& part, std::size_t count,
                           slot_memory leaves, Mark mark) {
  if (!leaves.is_container()) {
    for (std::size_t left = count; left != 0; --left) leaves.take(mark);
    return;
  }
  const std::uint64_t size = part.type->size[host_geometry];
  sheet_rows rows(records, part);
  for (std::size_t row = 0; row < count; row += column_length) {
    rows.take(std::min(count - row, column_length)).each([&](const frame& in) FERRY_INLINE_LAMBDA {
      leaves.take([&](const std::byte* address, std::uint64_t bytes) FERRY_INLINE_LAMBDA {
        if (!lies_inside(address, in.element, size)) mark(address, bytes);
      });
    });
  }
}

}  // namespace

void mark_leaves(const table& records, const sheet& part, marks& seen) {
  for (std::size_t s = 0; s != part.type->slots.size(); ++s) {
    if ((part.inner_slots() >> s & 1) != 0) continue;
    const slot_memory leaves(records, part, s);
    mark_blocks(seen, part.rows, smallest_allocation,
                [&](std::size_t count, auto visit)
                    FERRY_INLINE_LAMBDA { mark_all(records, part, count, leaves, visit); });
  }
}

}  // namespace ferry::detail
