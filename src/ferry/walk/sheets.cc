#include <ferry/base/copy.h>
#include <ferry/base/parallel.h>
#include <ferry/walk/flow.h>
#include <ferry/walk/leaves.h>
#include <ferry/walk/sheets.h>

#include <algorithm>
#include <atomic>

namespace ferry::detail {

std::uint64_t count_slots(const table& records, std::span<const std::uint32_t> parents) {
  std::uint64_t total = 0;
  for (const std::uint32_t i : parents) {
    total = std::min(total + records[i].count * records[i].type().slots.size(), max_bytes);
  }
  return total;
}

void add_sheets(table& records, std::span<const std::uint32_t> parents, std::uint64_t total) {
  const std::uint64_t length = std::clamp<std::uint64_t>(
      total / 128, records.side.what == side::host ? column_length : 8 * column_length,
      longest_sheet);
  records.sheets.reserve(records.sheets.size() + total / length + 1);
  std::uint32_t next = records.size();
  for (const std::uint32_t i : parents) {
    block& parent = records[i];
    const std::uint64_t slots = parent.type().slots.size();
    const std::uint64_t step = align_up(length / slots, column_length);
    parent.link = next;
    for (std::uint64_t first = 0; first < parent.count; first += step) {
      const auto rows = static_cast<std::uint32_t>(std::min(step, parent.count - first));
      const auto last = static_cast<std::uint32_t>(next + rows * slots);
      records.sheets.push_back({&parent.type(), first, i, rows, {next, last}});
      records.sheets.back().flow = parent.flags & block::flow;
      next = last;
    }
  }
}

std::uint64_t add_sheets_below(table& records, std::size_t first) {
  const std::uint32_t start = records.sheets.back().children.last;
  std::uint64_t total = 0;
  for (std::uint32_t i = first, end = records.sheets.size(); i != end; ++i) {
    const sheet& above = records.sheets[i];
    if (above.filled == 0) continue;
    const slot& pointer = above.type->slots[0];
    sheet below{pointer.site->target, above.first, above.parent, above.filled, {}, i};
    below.flow = flow_below(above.flow, pointer, *pointer.site);
    below.children.first = start + total;
    total += below.rows * below.type->slots.size();
    below.children.last = start + total;
    records.sheets.push_back(below);
  }
  return total;
}

void add_wave_of_pointers(table& records, std::size_t first) {
  const sheet& last = records.sheets.back();
  if (last.above == sheet::top) return;
  records.childless = records.sheets[last.above].children.last;
  records.waves.push_back({records.sheets[first].children.first, records.childless});
}

unsigned threads_for_sheets(const table& records) {
  // In an arena, a slot takes a fraction of the time.
  const std::uint32_t least = records.side.what == side::host ? 3072 : 8192;
  const bool is_large =
      !records.sheets.empty() &&
      records.sheets.back().children.last - records.sheets.front().children.first > least;
  return is_large ? records.threads : 1;
}

bool all_sheets(const table& records, std::span<const sheet> sheets,
                function_ref<bool(const sheet&)> test) {
  std::atomic<bool> passed = true;
  while (passed && !sheets.empty()) {
    const bool are_top = sheets[0].above == sheet::top;
    const std::span level(sheets.begin(), std::ranges::find_if(sheets, [&](const sheet& part) {
                            return (part.above == sheet::top) != are_top;
                          }));
    run_tasks(threads_for_sheets(records), level.size(), [&](std::size_t i) {
      if (passed.load(std::memory_order_relaxed) && !test(level[i])) passed = false;
    });
    sheets = sheets.subspan(level.size());
  }
  return passed;
}

sheet_rows::sheet_rows(const table& records, const sheet& part) {
  start(records, part, records[part.parent].address, records.side.geometry());
  if (part.above == sheet::top) return;
  pointers_ = &records.leaves[records.sheets[part.above].children.first - records.size()];
  last_pointer_ =
      &records
           .leaves[records.sheets[records.sheets.back().above].children.last - records.size() - 1];
}

sheet_rows::sheet_rows(const table& records, const sheet& part, const side& arena) {
  start(records, part, arena.arena.data() + records[part.parent].offset, arena.geometry());
  next_.element = arena.arena.data() + part.offset;
}

void sheet_rows::start(const table& records, const sheet& part, const std::byte* array,
                       geometry in) {
  const layout& type = records[part.parent].type();
  next_ = array_ = {array + part.first * type.size[in], &type, part.first, part.parent};
  if (part.above != sheet::top)
    next_ = {nullptr, part.type, 0, frame::no_record, &array_, type.slots.data()};
  stride_ = part.type->size[in];
}

strided sheet_rows::take(std::size_t count) {
  if (pointers_ == nullptr) {
    taken_.frames[0] = next_;
    next_.element += count * stride_;
    next_.index += count;
    return {{taken_.frames, 1}, count, stride_};
  }
  for (std::size_t i = 0; i != count; ++pointers_) {
    const leaf later = *std::min(pointers_ + leaf_lookahead / 4, last_pointer_);
    prefetch_at(later.address(), 0);
    prefetch_at(later.address(), stride_ - 1);
    taken_.frames[i] = next_;
    taken_.frames[i].element = pointers_->address();
    i += pointers_->count();
  }
  return {{taken_.frames, count}};
}

}  // namespace ferry::detail
