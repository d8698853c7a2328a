#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>

namespace ferry::detail {

/// Up to this many ranges are sorted without scratch memory.
inline constexpr std::size_t few_to_sort = 24;

template <class Range>
void sort_by_start(std::span<Range> ranges, std::span<Range> scratch);

/// A counting sort on the leading bits that differ, and again inside each count that is large.
template <class Range>
void sort_roughly(std::span<Range> ranges, std::span<Range> scratch) {
  constexpr int most_bits = 12;
  const auto [low, high] = std::ranges::minmax(ranges, {}, &Range::begin);
  const int bits = std::min<int>(std::bit_width(ranges.size()), most_bits);
  const int shift =
      std::max<int>(static_cast<int>(std::bit_width(high.begin - low.begin)) - bits, 0);
  const auto digit = [&, base = low.begin](const Range& r) { return (r.begin - base) >> shift; };
  std::array<std::uint32_t, (1 << most_bits) + 1> starts;
  const auto used = std::span(starts).first((std::size_t{1} << bits) + 1);
  std::ranges::fill(used, 0);
  for (const Range& next : ranges) ++starts[digit(next) + 1];
  std::partial_sum(used.begin(), used.end(), used.begin());
  for (const Range& next : ranges) scratch[starts[digit(next)]++] = next;
  std::copy_n(scratch.begin(), ranges.size(), ranges.begin());
  for (std::uint32_t first = 0; const std::uint32_t last : used) {
    if (last - first > few_to_sort) sort_by_start(ranges.subspan(first, last - first), scratch);
    first = last;
  }
}

/// A stable sort by `begin`. `scratch` has room for as many ranges.
template <class Range>
void sort_by_start(std::span<Range> ranges, std::span<Range> scratch) {
  if (ranges.size() > few_to_sort) {
    if (std::ranges::is_sorted(ranges, {}, &Range::begin)) return;
    sort_roughly(ranges, scratch);
  }
  for (std::size_t i = 1; i < ranges.size(); ++i) {
    const Range next = ranges[i];
    std::size_t j = i;
    for (; j != 0 && ranges[j - 1].begin > next.begin; --j) ranges[j] = ranges[j - 1];
    ranges[j] = next;
  }
}

}  // namespace ferry::detail
