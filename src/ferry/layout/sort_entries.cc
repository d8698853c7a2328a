#include <ferry/base/parallel.h>
#include <ferry/layout/sort_entries.h>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <vector>

namespace ferry::detail {
namespace {

struct sort_key {
  const void* entry;
  std::uint64_t rank;
  std::size_t position;
};

/// A sample sort.
template <class Less>
void sort_by(std::span<const void*> entries, entry_order order, unsigned threads, Less less) {
  const std::size_t count = entries.size();
  const auto key_of = [&](std::size_t i) {
    return sort_key{entries[i], order.rank != nullptr ? order.rank(entries[i]) : 0, i};
  };
  const std::size_t buckets = threads < 2 ? 1 : 64;
  constexpr std::size_t oversampling = 8;
  std::vector<sort_key> sample(buckets == 1 ? 0 : buckets * oversampling);
  for (std::size_t i = 0; i != sample.size(); ++i) sample[i] = key_of(count * i / sample.size());
  std::sort(sample.begin(), sample.end(), less);

  std::vector<std::vector<sort_key>> sent(buckets * buckets);
  run_tasks(threads, buckets, [&](std::size_t from) {
    const std::size_t last = count * (from + 1) / buckets;
    for (std::size_t i = count * from / buckets; i != last; ++i) {
      if (i + 16 < last) __builtin_prefetch(entries[i + 16]);
      const sort_key next = key_of(i);
      std::size_t to = 0;
      for (std::size_t step = buckets / 2; step != 0; step /= 2) {
        to += less(next, sample[(to + step) * oversampling]) ? 0 : step;
      }
      sent[from * buckets + to].push_back(next);
    }
  });
  std::vector<std::size_t> starts(buckets + 1);
  for (std::size_t i = 0; i != sent.size(); ++i) starts[i % buckets + 1] += sent[i].size();
  for (std::size_t to = 0; to != buckets; ++to) starts[to + 1] += starts[to];
  run_tasks(threads, buckets, [&](std::size_t to) {
    std::vector<sort_key> keys(starts[to + 1] - starts[to]);
    auto end = keys.begin();
    for (std::size_t i = to; i < sent.size(); i += buckets)
      end = std::ranges::copy(sent[i], end).out;
    std::sort(keys.begin(), keys.end(), less);
    for (std::size_t i = 0; i != keys.size(); ++i) entries[starts[to] + i] = keys[i].entry;
  });
}

}  // namespace

void sort_entries(std::span<const void*> entries, entry_order order, unsigned threads) {
  if (entries.size() < 2) return;
  if (order.rank != nullptr) {
    sort_by(entries, order, threads, [](const sort_key& a, const sort_key& b) {
      return a.rank < b.rank || (a.rank == b.rank && a.position < b.position);
    });
  } else {
    sort_by(entries, order, threads, [less = order.less](const sort_key& a, const sort_key& b) {
      return a.position < b.position ? !less(b.entry, a.entry) : less(a.entry, b.entry);
    });
  }
}

void sort_addresses(std::span<const void*> addresses) { std::ranges::sort(addresses, std::less()); }

bool has_address(std::span<const void* const> sorted, const void* address) {
  return std::ranges::binary_search(sorted, address, std::less());
}

}  // namespace ferry::detail
