// The overlap check, on addresses that are never read.

#include <ferry/base/parallel.h>
#include <ferry/walk/footprint.h>
#include <ferry/walk/run_marker.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <random>
#include <span>
#include <vector>

namespace {

using ferry::detail::address_range;
using ferry::detail::footprint;

/// Ranges of every size that touch or lie far apart, shuffled.
std::vector<address_range> ranges_apart(std::mt19937_64& random, std::size_t count) {
  std::vector<address_range> all(count);
  std::uintptr_t next = 4096;
  for (address_range& range : all) {
    if (random() % 50 == 0) next += random() % (std::uint64_t{1} << 32) * 8;
    range = {next, next + 8 + random() % (std::uint64_t{1} << random() % 15) * 8};
    next = range.end;
  }
  std::ranges::shuffle(all, random);
  return all;
}

bool are_apart(const std::vector<address_range>& all, unsigned threads, address_range clear = {}) {
  const footprint::handle seen = footprint::make(threads, ferry::detail::word_granule);
  const auto add = [&](std::size_t first, std::size_t last) {
    seen->mine().add_each(last - first, [&](auto add_one) {
      for (const address_range range : std::span(all).subspan(first, last - first))
        add_one(reinterpret_cast<const std::byte*>(range.begin), range.end - range.begin);
    });
  };
  add(0, all.size() / 3);
  ferry::detail::run_ranges(threads, all.size() - all.size() / 3, 16, [&](auto first, auto last) {
    add(all.size() / 3 + first, all.size() / 3 + last);
  });
  if (clear.end != 0) seen->mine().keep_clear(clear);
  return seen->finish();
}

TEST(Footprint, FindsOneSharedByteAmongManyBlocks) {
  std::mt19937_64 random;
  for (const unsigned threads : {1, 3, 16}) {
    for (int round = 0; round != 60; ++round) {
      std::vector<address_range> all =
          ranges_apart(random, 2 + random() % (round % 2 == 0 ? 90 : 3000));
      ASSERT_TRUE(are_apart(all, threads, {8, 4096}));
      const address_range victim = all[random() % all.size()];
      const std::uintptr_t shared = round % 3 == 0 ? victim.end - 1 : victim.begin;
      ASSERT_FALSE(are_apart(all, threads, {shared, shared + 1}));
      all.insert(all.begin() + static_cast<std::ptrdiff_t>(random() % all.size()),
                 {shared, shared + 1});
      ASSERT_FALSE(are_apart(all, threads));
    }
  }
}

TEST(Footprint, FindsAnOverlapInARunEitherWay) {
  const auto run_is_apart = [](std::span<const std::uintptr_t> starts) {
    const footprint::handle seen = footprint::make(1, ferry::detail::word_granule);
    ferry::detail::mark_blocks(seen->mine(), starts.size(), 32, [&](std::size_t count, auto visit) {
      for (const std::uintptr_t start : starts.first(count))
        visit(reinterpret_cast<const std::byte*>(start), 24);
    });
    return seen->finish();
  };
  for (const std::intptr_t step : {32, -32}) {
    std::vector<std::uintptr_t> starts(1000);
    for (std::intptr_t i = 0; i != std::ssize(starts); ++i) starts[i] = (1 << 20) + i * step;
    EXPECT_TRUE(run_is_apart(starts));
    for (const std::size_t i : {1, 250, 999}) {
      std::vector<std::uintptr_t> clashing = starts;
      clashing[i] -= step / 2;
      EXPECT_FALSE(run_is_apart(clashing)) << step << ", " << i;
    }
  }
}

TEST(Footprint, TellsApartAddressesThatDifferOnlyInATag) {
  std::mt19937_64 random;
  std::vector<address_range> all = ranges_apart(random, 200);
  constexpr std::uintptr_t tag = std::uintptr_t{5} << 56;
  all.push_back({all[100].begin + tag, all[100].end + tag});
  EXPECT_TRUE(are_apart(all, 1));
  all.push_back(all.back());
  EXPECT_FALSE(are_apart(all, 1));
}

}  // namespace
