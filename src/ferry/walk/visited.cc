#include <ferry/walk/visited.h>

#include <algorithm>
#include <utility>

namespace ferry::detail {

void visited_set::grow(unsigned threads) {
  constexpr std::size_t grain = 1 << 15;
  const raw_vector<std::uint64_t> old = std::exchange(entries_, {});
  entries_.resize(std::max<std::uint64_t>({std::bit_ceil(2 * most_), 4 * old.size(), 16}));
  shift_ = 64 - std::countr_zero(entries_.size());
  run_ranges(threads, entries_.size(), grain, [&](std::size_t first, std::size_t last) {
    std::fill(entries_.begin() + first, entries_.begin() + last, 0);
  });
  run_ranges(threads, old.size(), grain, [&](std::size_t first, std::size_t last) {
    const bool alone = last - first == old.size();
    const auto differs = [](std::uint32_t) { return false; };
    for (std::size_t i = first; i != last; ++i) {
      if (old[i] == 0) continue;
      alone ? insert<false>(old[i] >> 32, index_in(old[i]), differs)
            : insert<true>(old[i] >> 32, index_in(old[i]), differs);
    }
  });
}

}  // namespace ferry::detail
