#include "bench/workloads/bins.h"

#include <algorithm>
#include <cstdlib>
#include <new>
#include <random>
#include <span>

namespace bench {
namespace {

void fill(std::span<std::uint32_t> items, std::uint32_t seed) {
  for (std::uint32_t& item : items) item = (seed += 0x9E3779B9);
}

void allocate(Bin& bin, std::uint32_t index) {
  bin.items = static_cast<std::uint32_t*>(std::malloc(sizeof(std::uint32_t) * bin.count));
  if (!bin.items) throw std::bad_alloc();
  fill({bin.items, bin.items + bin.count}, index * 0x85EBCA6B);
}

}  // namespace

std::vector<int> uniform_lengths(int count, int least, int most) {
  std::mt19937 random;
  std::vector<int> lengths(count);
  for (int& length : lengths) length = std::uniform_int_distribution(least, most)(random);
  return lengths;
}

bins_workload::bins_workload(const std::vector<int>& lengths, heap placement) {
  std::mt19937 random;
  std::size_t items = 0;
  bins_.reserve(lengths.size());
  for (const int length : lengths) {
    bins_.push_back({nullptr, length});
    items += length;
  }
  root = {static_cast<int>(bins_.size()), bins_.data()};

  if (placement == heap::one_pool) {
    items = items / 4 + std::ranges::max(lengths);
    pool.resize(items);
    fill(pool, 0);
    for (Bin& bin : bins_) bin.items = &pool[random() % (items - bin.count + 1)];
  } else if (placement == heap::many_threads) {
#pragma omp parallel for num_threads(16) schedule(static, 1)
    for (int i = 0; i < root.size; ++i) allocate(bins_[i], i);
  } else {
    for (int i = 0; i < root.size; ++i) allocate(bins_[i], i);
    if (placement == heap::shuffled) std::ranges::shuffle(bins_, random);
  }
  bytes += bins_.size() * sizeof(Bin) + items * sizeof(std::uint32_t);
  expected = digest(root);
}

bins_workload::~bins_workload() {
  if (!pool.empty()) return;
  std::ranges::sort(bins_, {}, &Bin::items);  // Quicker than freeing in a random order.
  for (const Bin& bin : bins_) std::free(bin.items);
}

void bins_workload::scramble() {
  if (!pool.empty()) return fill(pool, 1);
#pragma omp parallel for if (bytes > 1 << 24)
  for (const Bin& bin : bins_) std::fill_n(bin.items, bin.count, 0);
}

}  // namespace bench
