#include <ferry/base/memory.h>
#include <ferry/base/sample_sort.h>
#include <ferry/layout/sort_entries.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>

namespace ferry::detail {
namespace {

struct sort_key {
  std::uint64_t begin;  ///< Its rank or, if it has none, its position.
  const void* entry;
};

/// For integer keys.
struct by_rank {
  sort_key key_of(const void* entry, std::size_t /*position*/) const {
    return {rank(entry), entry};
  }
  bool operator()(const sort_key& a, const sort_key& b) const { return a.begin < b.begin; }
  static void sort(std::span<sort_key> keys, std::span<sort_key> scratch) {
    sort_by_start(keys, scratch);
  }

  std::uint64_t (*rank)(const void* entry);
};

struct by_comparison {
  static sort_key key_of(const void* entry, std::size_t position) { return {position, entry}; }
  bool operator()(const sort_key& a, const sort_key& b) const {
    return a.begin < b.begin ? !less(b.entry, a.entry) : less(a.entry, b.entry);
  }
  void sort(std::span<sort_key> keys, std::span<sort_key> /*scratch*/) const {
    std::sort(keys.begin(), keys.end(), *this);
  }

  bool (*less)(const void* a, const void* b);
};

template <class Order>
void sort_by(std::span<const void*> entries, Order order, unsigned threads) {
  const auto list = [&](std::size_t first, std::size_t last, sort_key* keys) {
    constexpr std::size_t ahead = 32;
    for (std::size_t i = first; i != last; ++i) {
      if (i + ahead < last) __builtin_prefetch(entries[i + ahead]);
      keys[i - first] = order.key_of(entries[i], i);
    }
    return std::span(keys, last - first);
  };
  const auto sort = [&](std::size_t start, std::span<sort_key> keys, std::span<sort_key> scratch) {
    order.sort(keys, scratch);
    std::ranges::transform(keys, entries.begin() + start, &sort_key::entry);
  };
  const std::size_t count = entries.size();
  if (threads > 1) {
    const buckets<sort_key> dealt(count, list, order, threads);
    return dealt.each(
        [&](std::size_t b, auto keys, auto scratch) { sort(dealt.start(b), keys, scratch); });
  }
  std::array<sort_key, 512> few;
  raw_vector<sort_key> many;
  if (2 * count > few.size()) many.resize(2 * count);
  sort_key* const keys = many.empty() ? few.data() : many.data();
  sort(0, list(0, count, keys), {keys + count, count});
}

}  // namespace

void sort_entries(std::span<const void*> entries, entry_order order, unsigned threads) {
  if (entries.size() < 2) return;
  order.rank != nullptr ? sort_by(entries, by_rank{order.rank}, threads)
                        : sort_by(entries, by_comparison{order.less}, threads);
}

void sort_addresses(std::span<const void*> addresses) { std::ranges::sort(addresses, std::less()); }

bool has_address(std::span<const void* const> sorted, const void* address) {
  return std::ranges::binary_search(sorted, address, std::less());
}

}  // namespace ferry::detail
