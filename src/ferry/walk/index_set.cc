#include <ferry/base/parallel.h>
#include <ferry/walk/index_set.h>

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

namespace ferry::detail {

void index_set::grow(std::uint64_t count, unsigned threads) {
  constexpr std::size_t grain = 1 << 15;
  constexpr std::uint64_t large = 512;
  const raw_vector<std::uint64_t> old = std::exchange(places_, {});
  if (count > large) count = std::max(count, expected_);
  places_.resize(std::max<std::uint64_t>({std::bit_ceil(2 * count), 4 * old.size(), 64}));
  shift_ = 64 - std::countr_zero(places_.size());
  run_ranges(threads, places_.size(), grain, [&](std::size_t first, std::size_t last) {
    std::fill(places_.begin() + first, places_.begin() + last, 0);
  });
  run_ranges(threads, old.size(), grain, [&](std::size_t first, std::size_t last) {
    const auto never = [](std::uint32_t) { return false; };
    for (const std::uint64_t bits : std::span(old.data() + first, last - first)) {
      if (bits == 0) continue;
      last - first == old.size() ? insert<false>({bits}, never) : insert<true>({bits}, never);
    }
  });
}

}  // namespace ferry::detail
