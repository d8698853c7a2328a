#include <ferry/base/memory.h>
#include <ferry/base/parallel.h>
#include <ferry/base/sort_by_start.h>
#include <ferry/layout/sort_entries.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <vector>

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

/// Calls `visit(key)` on some entries.
template <class Order, class Visit>
void for_each_key(std::span<const void*> entries, std::size_t first, std::size_t last, Order order,
                  Visit visit) {
  constexpr std::size_t ahead = 32;
  for (std::size_t i = first; i != last; ++i) {
    if (i + ahead < last) __builtin_prefetch(entries[i + ahead]);
    visit(order.key_of(entries[i], i));
  }
}

/// Replaces `entries` with those of as many keys, which `fill(keys)` writes, in their order.
template <class Order, class Fill>
void sort_into(std::span<const void*> entries, Order order, Fill fill) {
  const std::size_t count = entries.size();
  std::array<sort_key, 512> few;
  raw_vector<sort_key> many;
  if (2 * count > few.size()) many.resize(2 * count);
  sort_key* const keys = many.empty() ? few.data() : many.data();
  fill(keys);
  order.sort({keys, count}, {keys + count, count});
  std::transform(keys, keys + count, entries.begin(),
                 [](const sort_key& key) { return key.entry; });
}

/// With threads, a sample sort.
template <class Order>
void sort_by(std::span<const void*> entries, Order order, unsigned threads) {
  const std::size_t count = entries.size();
  if (threads < 2) {
    return sort_into(entries, order, [&](sort_key* keys) {
      for_each_key(entries, 0, count, order, [&](const sort_key& next) { *keys++ = next; });
    });
  }
  constexpr std::size_t buckets = 64;
  constexpr std::size_t oversampling = 8;
  std::vector<sort_key> sample(buckets * oversampling);
  for (std::size_t i = 0; i != sample.size(); ++i) {
    const std::size_t position = count * i / sample.size();
    sample[i] = order.key_of(entries[position], position);
  }
  std::sort(sample.begin(), sample.end(), order);

  std::vector<std::vector<sort_key>> sent(buckets * buckets);
  run_tasks(threads, buckets, [&](std::size_t from) {
    for (std::size_t to = 0; to != buckets; ++to)
      sent[from * buckets + to].reserve(count * 3 / 2 / sent.size());
    for_each_key(entries, count * from / buckets, count * (from + 1) / buckets, order,
                 [&](const sort_key& next) {
                   std::size_t to = 0;
                   for (std::size_t step = buckets / 2; step != 0; step /= 2) {
                     to += order(next, sample[(to + step) * oversampling]) ? 0 : step;
                   }
                   sent[from * buckets + to].push_back(next);
                 });
  });
  std::vector<std::size_t> starts(buckets + 1);
  for (std::size_t i = 0; i != sent.size(); ++i) starts[i % buckets + 1] += sent[i].size();
  for (std::size_t to = 0; to != buckets; ++to) starts[to + 1] += starts[to];
  run_tasks(threads, buckets, [&](std::size_t to) {
    sort_into(entries.subspan(starts[to], starts[to + 1] - starts[to]), order, [&](sort_key* keys) {
      for (std::size_t i = to; i < sent.size(); i += buckets)
        keys = std::ranges::copy(sent[i], keys).out;
    });
  });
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
