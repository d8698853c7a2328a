// The slots that a walk left for sheets.

#include <ferry/base/parallel.h>
#include <ferry/walk/cursors.h>
#include <ferry/walk/leaves.h>
#include <ferry/walk/mark_leaves.h>
#include <ferry/walk/pools.h>
#include <ferry/walk/read_leaves.h>
#include <ferry/walk/select.h>
#include <ferry/walk/sheets.h>
#include <ferry/walk/walker.h>

#include <algorithm>
#include <functional>

namespace ferry::detail {
namespace {

/// The most leaves that the sheets, and those that may come below them, can have.
std::uint64_t most_leaves(const table& records) {
  std::uint64_t count = 0;
  for (const sheet& part : records.sheets) {
    const layout& target = *part.type->slots[0].site->target;
    count += part.rows *
             (part.type->slots.size() + (part.type->points_at_leaves ? target.slots.size() : 0));
  }
  return count;
}

}  // namespace

void walker::expand_sheets(bool may_keep_leaves) {
  std::erase_if(deferred_, [this](std::uint32_t i) { return !table_[i].walked(); });
  if (deferred_.empty()) return;
  std::ranges::sort(deferred_);
  const std::size_t first = table_.sheets.size();
  const std::uint64_t slots = count_slots(table_, deferred_);
  if (!may_add(slots)) return;
  spend(slots, deferred_[0]);
  add_sheets(table_, deferred_, slots);
  deferred_.clear();
  const std::size_t below = table_.sheets.size();
  if ((may_keep_leaves && keep_leaves()) || has_stopped_) return;

  expand_as_records(first, below);
  if (below == table_.sheets.size()) add_sheets_below_records(first);
  if (below != table_.sheets.size()) {
    expand_as_records(below, table_.sheets.size());
    add_wave_of_pointers(table_, first);
  }
  next_ = table_.size();
}

/// Returns false unless every sheet can do without records.
bool walker::keep_leaves() {
  if (table_.side.what != side::host) {
    return all_sheets(table_, table_.sheets, [&](const sheet& part) {
      return verify_leaves(table_, part, mode_.seen != nullptr ? &mode_.seen->mine() : nullptr);
    });
  }
  const std::uint64_t most = most_leaves(table_);
  if (table_.size() + most >= block::none) return false;
  table_.leaves.reserve(most + leaf_lookahead);
  table_.long_leaves.reserve(most);
  const std::size_t below = table_.sheets.size();
  const bool are_kept =
      read_leaves_from(0) && (add_sheets_below(table_, 0) == 0 || read_leaves_from(below));
  if (are_kept) {
    has_joined_cursors_ |= std::ranges::any_of(table_.sheets, &layout::cursor_slots, &sheet::type);
    return true;
  }
  table_.leaves = {};
  table_.long_leaves = {};
  return false;
}

/// Fills in the leaves of the sheets from `first` on, which are the last.
bool walker::read_leaves_from(std::size_t first) {
  table_.leaves.resize(table_.sheets.back().children.last - table_.size());
  std::fill_n(table_.leaves.end(), leaf_lookahead, leaf{});
  const bool marks = mode_.seen != nullptr && mode_.marks == marking::all;
  const auto read = [&](const sheet& next) {
    sheet& part = table_.sheets[&next - table_.sheets.data()];
    if (!read_leaves(table_, part) || !pools_.assign(part) || !cursors_fit(table_, part))
      return false;
    measure_leaves(table_, part);
    if (marks) mark_leaves(table_, part, mode_.seen->mine());
    part.is_marked = marks;
    return true;
  };
  for (std::span<const sheet> left = std::span(table_.sheets).subspan(first); !left.empty();) {
    const std::size_t count =
        std::min<std::size_t>(left.size(), footprint::round_size / longest_sheet);
    if (!all_sheets(table_, left.first(count), read)) return false;
    left = left.subspan(count);
    has_stopped_ = marks && !left.empty() && !mode_.seen->settle();
    if (has_stopped_) return false;
  }
  return true;
}

void walker::add_sheets_below_records(std::size_t first) {
  const std::span<sheet> above = std::span(table_.sheets).subspan(first);
  if (std::ranges::none_of(above, &layout::points_at_leaves, &sheet::type)) return;
  run_tasks(threads_for_sheets(table_), above.size(), [&](std::size_t i) {
    std::uint32_t filled = 0;
    if (above[i].type->points_at_leaves)
      select(table_, above[i].children, is_walked, [&](std::uint32_t) { ++filled; });
    above[i].filled = filled;
  });
  const std::uint32_t parent = above[0].parent;
  spend(add_sheets_below(table_, first), parent);
}

void walker::expand_as_records(std::size_t first, std::size_t last) {
  const wave added{table_.size(), table_.sheets[last - 1].children.last};
  const std::uint64_t before = offered_;
  extend(added.last - added.first);
  run_tasks(threads_for_sheets(table_), last - first, [&](std::size_t index) {
    const sheet& part = table_.sheets[first + index];
    expander mine = part.is_marked ? expander(table_, pools_, nullptr, false) : make_expander();
    row_queue queue(table_, std::ref(mine));
    if (part.above == sheet::top) {
      queue.add(part.parent, part.first, part.first + part.rows, table_[part.parent].link);
    } else {
      std::uint32_t child = part.children.first;
      select(table_, table_.sheets[part.above].children, is_walked, [&](std::uint32_t i) {
        queue.add(i, 0, 1, table_[i].link = child);
        child += part.type->slots.size();
      });
    }
    queue.flush();
    take_results(mine);
  });
  if (mode_.drops_duplicates && offered_ != before)
    duplicates_.drop(added, offered_, threads_for_sheets(table_));
}

}  // namespace ferry::detail
