#include <ferry/base/parallel.h>
#include <ferry/walk/columns.h>
#include <ferry/walk/expander.h>
#include <ferry/walk/flow.h>
#include <ferry/walk/reader.h>
#include <ferry/walk/sheets.h>

#include <algorithm>
#include <functional>
#include <limits>

namespace ferry::detail {
namespace {

/// On the host each leaf is marked. In an arena plain arrays may overlap each other, and need only
/// keep clear of links and bools.
class leaf_reader {
 public:
  leaf_reader(const table& records, sheet& part, leaf* out)
      : reader_(records), part_(part), out_(out), slots_(records[part.parent].type().slots) {
    std::fill_n(hulls_.begin(), slots_.size(),
                address_range{std::numeric_limits<std::uintptr_t>::max(), 0});
  }

  void operator()(const rows& parents) {
    column found;
    for (std::size_t s = 0; s != slots_.size() && is_regular_; ++s) {
      is_regular_ = reader_.read_column(parents.elements(), slots_[s], found);
      if (!is_regular_) return;
      const std::uint64_t size = slots_[s].site->target->size[host_geometry];
      if (out_ != nullptr) {
        keep(found, parents.size, size, out_ + (parents.children[0] - part_.children.first) + s);
      } else {
        widen(hulls_[s], found, parents.size, size, slots_[s].site->terminated ? size : 0);
      }
    }
  }

  bool is_regular() const { return is_regular_; }
  std::span<const address_range> hulls() const { return {hulls_.data(), slots_.size()}; }

 private:
  void keep(const column& found, std::size_t count, std::uint64_t size, leaf* out) {
    std::uint64_t all_bits = 0;
    std::uint64_t total = 0;
    for (std::size_t i = 0, step = slots_.size(); i != count; ++i, out += step) {
      *out = {found.address[i], found.count[i] & leaf::most_elements, 0, 0};
      all_bits |= found.count[i];
      total += found.count[i];
    }
    is_regular_ = all_bits <= leaf::most_elements;
    part_.bytes += total * size;
  }

  static void widen(address_range& hull, const column& found, std::size_t count, std::uint64_t size,
                    std::uint64_t terminator) {
    address_range all = hull;
    for (std::size_t i = 0; i != count; ++i) {
      const auto begin = reinterpret_cast<std::uintptr_t>(found.address[i]);
      all.begin = std::min(all.begin, choose(found.count[i] != 0, begin, all.begin));
      all.end = std::max(
          all.end, choose(found.count[i] != 0, begin + found.count[i] * size + terminator, 0));
    }
    hull = all;
  }

  reader reader_;
  sheet& part_;
  leaf* out_;
  std::span<const slot> slots_;
  std::array<address_range, most_leaf_slots> hulls_;
  bool is_regular_ = true;
};

/// Leaves that follow each other closely are marked as one. No block of malloc's fits in so small a
/// gap, and any other that does only causes doubt.
void mark_leaves(const table& records, const sheet& part, marks& seen) {
  constexpr std::uint64_t small_gap = 32;
  constexpr std::uint64_t longest_run = 2000;
  const block& parent = records[part.parent];
  const std::byte* const holder = parent.address;
  const std::uint64_t holder_size = parent.count * parent.type().size[host_geometry];
  const std::byte* start = nullptr;
  std::uint64_t length = 0;
  for_each_leaf(records, part, 0, part.children.last - part.children.first,
                leaf_kinds(records, part).all(),
                [&](const leaf& next, const leaf_kind& kind) FERRY_INLINE_LAMBDA {
                  if (next.count == 0) return;
                  if (lies_inside(next.address, holder, holder_size) &&
                      kind.model.site().storage == storage::sequence)
                    return;
                  const std::uint64_t bytes = next.count * kind.size + kind.terminator;
                  const std::uint64_t offset = reinterpret_cast<std::uintptr_t>(next.address) -
                                               reinterpret_cast<std::uintptr_t>(start);
                  if (offset - length < small_gap && offset + bytes < longest_run) {
                    length = offset + bytes;
                    return;
                  }
                  if (length != 0) seen.add(start, length, false);
                  start = next.address;
                  length = bytes;
                });
  if (length != 0) seen.add(start, length, false);
}

}  // namespace

leaf_kinds::leaf_kinds(const table& records, const sheet& part) {
  const block& parent = records[part.parent];
  for (const slot& member : parent.type().slots) {
    const site& how = *member.site;
    const std::uint64_t size = how.target->size[host_geometry];
    block model = model_record(how, records.arena_geometry, flow_below(parent.flags, member, how));
    model.parent = part.parent;
    kinds_[size_++] = {model, size, how.terminated ? size : 0};
  }
}

std::uint64_t add_sheets(table& records, std::span<const std::uint32_t> parents) {
  std::uint64_t total = 0;
  for (const std::uint32_t i : parents) {
    total = std::min(total + records[i].count * records[i].type().slots.size(), max_bytes);
  }
  if (records.size() + total >= block::none) return total;
  const std::uint64_t length = std::clamp<std::uint64_t>(total / 256, 192, 2048);
  std::uint32_t next = records.size();
  for (const std::uint32_t i : parents) {
    block& parent = records[i];
    const std::uint64_t slots = parent.type().slots.size();
    const std::uint64_t step = align_up(length / slots, column_length);
    parent.link = next;
    for (std::uint64_t first = 0; first < parent.count; first += step) {
      const auto last =
          static_cast<std::uint32_t>(next + std::min(step, parent.count - first) * slots);
      records.sheets.push_back({i, {next, last}, first});
      next = last;
    }
  }
  return total;
}

bool read_leaves(const table& records, sheet& part, leaf* out, marks* seen) {
  leaf_reader leaves(records, part, out);
  row_queue queue(records, std::ref(leaves));
  queue.add(part.parent, part.first, records.end_of(part), records[part.parent].link);
  queue.flush();
  if (!leaves.is_regular() || seen == nullptr) return leaves.is_regular();
  if (out != nullptr) {
    mark_leaves(records, part, *seen);
  } else {
    for (const address_range hull : leaves.hulls()) {
      if (hull.end != 0) seen->keep_clear(hull);
    }
  }
  return true;
}

void spell_out(const table& records, const sheet& part, const leaf* leaves, block* out) {
  const block& parent = records[part.parent];
  const std::uint64_t size = parent.type().size[host_geometry];
  const leaf_kinds of_sheet(records, part);
  const std::span<const leaf_kind> kinds = of_sheet.all();
  for (std::uint64_t i = part.first; i != records.end_of(part); ++i) {
    for (const leaf_kind& kind : kinds) {
      block& record = *out++ = leaves++->as_record(kind.model);
      if (record.count != 0 && record.site().storage == storage::sequence &&
          lies_inside(record.address, parent.address + i * size, size)) {
        record.flags |= block::embedded;
      }
    }
  }
}

void spell_out(table& records) {
  const std::uint32_t first = records.size();
  records.records.resize(first + records.leaves.size());
  run_tasks(threads_for_sheets(records), records.leaves.size() == 0 ? 0 : records.sheets.size(),
            [&](std::size_t i) {
              const sheet& part = records.sheets[i];
              spell_out(records, part, &records.leaves[part.children.first - first],
                        &records[part.children.first]);
            });
  records.leaves = {};
}

unsigned threads_for_sheets(const table& records) {
  const bool is_large =
      !records.sheets.empty() &&
      records.sheets.back().children.last - records.sheets.front().children.first > 3072;
  return is_large ? records.threads : 1;
}

}  // namespace ferry::detail
