// The last step of a walk: the slots that it left for sheets.

#include <ferry/base/parallel.h>
#include <ferry/walk/leaves.h>
#include <ferry/walk/mark_leaves.h>
#include <ferry/walk/read_leaves.h>
#include <ferry/walk/select.h>
#include <ferry/walk/sheets.h>
#include <ferry/walk/walker.h>

#include <algorithm>
#include <functional>

namespace ferry::detail {
namespace {

/// Fills in the leaves of the sheets from `first` on, which are the last.
bool read_leaves_from(table& records, std::size_t first) {
  records.leaves.resize(records.sheets.back().children.last - records.size());
  std::fill_n(records.leaves.end(), leaf_lookahead, leaf{});
  return all_sheets(records, std::span(records.sheets).subspan(first), [&](const sheet& part) {
    return read_leaves(records, records.sheets[&part - records.sheets.data()]);
  });
}

/// The most leaves that the sheets, and those that may come below them, can have.
std::uint64_t most_leaves(const table& records) {
  std::uint64_t count = 0;
  for (const sheet& part : records.sheets) {
    const layout& target = *part.type->slots[0].site->target;
    count += part.rows * (part.type->slots.size() + target.slots.size());
  }
  return count;
}

}  // namespace

void walker::expand_sheets() {
  std::erase_if(deferred_, [this](std::uint32_t i) { return !table_[i].walked(); });
  if (deferred_.empty()) return;
  std::ranges::sort(deferred_);
  const std::size_t first = table_.sheets.size();
  spend(add_sheets(table_, deferred_), deferred_[0]);
  deferred_.clear();
  if (mode_.is_brief && keep_leaves()) return;

  expand_as_records(first);
  const std::size_t first_below = table_.sheets.size();
  const std::span<sheet> added = std::span(table_.sheets).subspan(first);
  if (std::ranges::any_of(added, &layout::points_at_leaves, &sheet::type)) {
    const unsigned threads = threads_for_sheets(table_);
    if (mode_.drops_duplicates)
      duplicates_.drop({added[0].children.first, table_.size()}, offered_, threads);
    run_tasks(threads, added.size(), [&](std::size_t i) {
      if (added[i].type->points_at_leaves)
        select(table_, added[i].children, is_walked, [&](std::uint32_t) { ++added[i].filled; });
    });
    const std::uint32_t parent = added[0].parent;
    spend(add_sheets_below(table_, first), parent);
    expand_as_records(first_below);
    add_wave_of_pointers(table_, first);
  }
  next_ = table_.size();
}

/// Returns false, and leaves the sheets as they were, unless every one can do without records.
bool walker::keep_leaves() {
  const auto seen = [this] { return mode_.seen != nullptr ? &mode_.seen->mine() : nullptr; };
  if (table_.side.what != side::host) {
    return all_sheets(table_, table_.sheets,
                      [&](const sheet& part) { return verify_leaves(table_, part, seen()); });
  }
  const std::uint64_t most = most_leaves(table_);
  if (table_.size() + most >= block::none) return false;
  table_.leaves.reserve(most + leaf_lookahead);
  table_.long_leaves.reserve(most);

  const std::size_t tops = table_.sheets.size();
  if (!read_leaves_from(table_, 0) ||
      (add_sheets_below(table_, 0) != 0 && !read_leaves_from(table_, tops))) {
    table_.sheets.resize(tops);
    for (sheet& part : table_.sheets) part.filled = 0;
    table_.leaves = {};
    table_.long_leaves = {};
    return false;
  }
  if (mode_.seen != nullptr && mode_.marks_all) {
    all_sheets(table_, table_.sheets, [&](const sheet& part) {
      mark_leaves(table_, part, *seen());
      return !seen()->is_doubtful();
    });
  }
  return true;
}

void walker::expand_as_records(std::size_t first_sheet) {
  const std::span<const sheet> sheets = std::span(table_.sheets).subspan(first_sheet);
  table_.records.resize(table_.sheets.back().children.last);
  run_ranges(threads_for_sheets(table_), sheets.size(), 1, [&](std::size_t from, std::size_t to) {
    expander mine = make_expander();
    row_queue queue(table_, std::ref(mine));
    for (const sheet& part : sheets.subspan(from, to - from)) {
      if (part.above == sheet::top) {
        queue.add(part.parent, part.first, part.first + part.rows, table_[part.parent].link);
        continue;
      }
      std::uint32_t child = part.children.first;
      select(table_, table_.sheets[part.above].children, is_walked, [&](std::uint32_t i) {
        queue.add(i, 0, 1, table_[i].link = child);
        child += part.type->slots.size();
      });
    }
    queue.flush();
    take_results(mine);
  });
}

}  // namespace ferry::detail
