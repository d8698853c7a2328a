#include <ferry/walk/expander.h>
#include <ferry/walk/mark_leaves.h>
#include <ferry/walk/sheets.h>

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

/// Marks blocks that follow each other closely as one. No block of malloc's fits in so small a gap,
/// and any other that does only causes doubt.
class run_marker {
 public:
  explicit run_marker(marks& seen) : seen_(seen) {}

  static bool follows(std::uintptr_t end, const std::byte* next) {
    return reinterpret_cast<std::uintptr_t>(next) - end < 32;
  }

  FERRY_INLINE void operator()(const std::byte* address, std::uint64_t bytes) {
    constexpr std::uint64_t longest_run = 2000;
    const auto begin = reinterpret_cast<std::uintptr_t>(address);
    if (!follows(end_, address) || begin + bytes - start_ >= longest_run) {
      finish();
      start_ = begin;
    }
    end_ = begin + bytes;
  }

  FERRY_INLINE void finish() {
    if (end_ != start_) seen_.add(reinterpret_cast<const std::byte*>(start_), end_ - start_, false);
  }

 private:
  marks& seen_;
  std::uintptr_t start_ = 0;
  std::uintptr_t end_ = 0;
};

/// Whether most of the first few follow the one before. Otherwise two that do so by chance may well
/// have a third between them.
bool come_in_order(slot_memory leaves, std::size_t rows) {
  constexpr std::size_t sample = 16;
  std::size_t followers = 0;
  std::uintptr_t end = 0;
  for (std::size_t i = 0; i != std::min(rows, sample); ++i) {
    leaves.take([&](const std::byte* address, std::uint64_t bytes) {
      followers += run_marker::follows(end, address) ? 1 : 0;
      end = reinterpret_cast<std::uintptr_t>(address) + bytes;
    });
  }
  return followers > sample / 2;
}

/// A container's elements have no memory of their own if they lie in its row.
template <class Mark>
FERRY_INLINE void mark_all(const table& records, const sheet& part, slot_memory leaves, Mark mark) {
  if (!leaves.is_container()) {
    for (std::size_t left = part.rows; left != 0; --left) leaves.take(mark);
    return;
  }
  const std::uint64_t size = part.type->size[host_geometry];
  sheet_rows rows(records, part);
  for (std::size_t row = 0; row < part.rows; row += column_length) {
    rows.take(part.column_from(row)).each([&](const frame& in) FERRY_INLINE_LAMBDA {
      leaves.take([&](const std::byte* address, std::uint64_t bytes) FERRY_INLINE_LAMBDA {
        if (!lies_inside(address, in.element, size)) mark(address, bytes);
      });
    });
  }
}

}  // namespace

void mark_leaves(const table& records, const sheet& part, marks& seen) {
  for (std::size_t s = 0; s != part.type->slots.size(); ++s) {
    const slot_memory leaves(records, part, s);
    if (come_in_order(leaves, part.rows)) {
      run_marker runs(seen);
      mark_all(records, part, leaves,
               [&](const std::byte* address, std::uint64_t bytes)
                   FERRY_INLINE_LAMBDA { runs(address, bytes); });
      runs.finish();
    } else {
      mark_all(records, part, leaves,
               [&](const std::byte* address, std::uint64_t bytes)
                   FERRY_INLINE_LAMBDA { seen.add(address, bytes, false); });
    }
  }
}

}  // namespace ferry::detail
