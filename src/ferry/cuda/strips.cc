#include <ferry/cuda/strips.h>

#include <algorithm>

namespace ferry::detail {
namespace {

// Costs are in the time that one byte takes on the link.
constexpr std::uint64_t copy_cost = 128 << 10;
constexpr std::uint64_t row_cost = 128;

std::uint64_t cost_of(const strip& part) {
  if (part.width == 0) return 0;
  return copy_cost + part.rows * (part.width + (part.rows > 1 ? row_cost : 0));
}

struct cover {
  std::uint64_t widest;
  std::uint64_t cost;
};

/// Appends strips for ranges of one pitch: a single strip, or those of each half if that is
/// cheaper.
// NOLINTNEXTLINE(misc-no-recursion): its depth is logarithmic
cover cover_rows(std::span<const filled_range> rows, std::vector<strip>& out) {
  const std::uint64_t pitch = rows.size() > 1 ? rows[1].begin - rows[0].begin : 0;
  const std::size_t before = out.size();
  cover halves{0, ~std::uint64_t{0}};
  if (rows.size() * pitch > copy_cost) {
    const cover left = cover_rows(rows.first(rows.size() / 2), out);
    const cover right = cover_rows(rows.subspan(rows.size() / 2), out);
    halves = {std::max(left.widest, right.widest), left.cost + right.cost};
  } else {
    for (const byte_range& row : rows) halves.widest = std::max(halves.widest, row.size());
  }

  strip whole{rows[0].begin, halves.widest, rows.size(), pitch};
  const strip solid = strip::of({rows.front().begin, rows.back().end});
  const bool fits = whole.width <= pitch && whole.end() <= rows.back().limit;
  if (whole.width != 0 && (!fits || cost_of(solid) <= cost_of(whole))) whole = solid;
  if (halves.cost < cost_of(whole)) return halves;
  out.resize(before);
  if (whole.width != 0) out.push_back(whole);
  return {halves.widest, cost_of(whole)};
}

/// How many of the first ranges have one pitch.
std::size_t evenly_spaced(std::span<const filled_range> ranges) {
  if (ranges.size() < 3) return 1;
  const std::uint64_t pitch = ranges[1].begin - ranges[0].begin;
  std::size_t count = 2;
  while (count != ranges.size() && ranges[count].begin - ranges[count - 1].begin == pitch) ++count;
  return count > 2 && pitch <= 8 * copy_cost ? count : 1;
}

}  // namespace

std::vector<byte_range> joined(std::vector<byte_range> ranges) {
  std::erase_if(ranges, [](byte_range range) { return range.size() == 0; });
  if (!std::ranges::is_sorted(ranges, {}, &byte_range::begin)) {
    std::ranges::sort(ranges, {}, &byte_range::begin);
  }
  std::size_t count = 0;
  for (const byte_range next : ranges) {
    if (count != 0 && next.begin <= ranges[count - 1].end) {
      ranges[count - 1].end = std::max(ranges[count - 1].end, next.end);
    } else {
      ranges[count++] = next;
    }
  }
  ranges.resize(count);
  return ranges;
}

std::vector<strip> strips_of(std::span<const byte_range> ranges) {
  std::vector<strip> strips(ranges.size());
  std::ranges::transform(ranges, strips.begin(), strip::of);
  return strips;
}

std::vector<strip> strips_covering(std::span<const filled_range> ranges) {
  std::vector<strip> strips;
  std::vector<strip> found;
  while (!ranges.empty()) {
    const std::size_t count = evenly_spaced(ranges);
    found.clear();
    cover_rows(ranges.first(count), found);
    ranges = ranges.subspan(count);
    for (const strip& next : found) {
      const strip both = strips.empty() ? next : strip::of({strips.back().begin, next.end()});
      if (!strips.empty() && cost_of(both) <= cost_of(strips.back()) + cost_of(next)) {
        strips.back() = both;
      } else {
        strips.push_back(next);
      }
    }
  }
  return strips;
}

}  // namespace ferry::detail
