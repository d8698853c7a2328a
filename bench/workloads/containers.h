#pragma once

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

#include "bench/workloads/digest.h"

namespace bench {

/// A vector of vectors or of strings, each of 1 to `longest` elements.
template <class Row>
struct rows_workload {
  using element = typename Row::value_type;

  rows_workload(int count, int longest) : bytes((count + 1) * sizeof(std::uint32_t)) {
    std::mt19937 random;
    root.reserve(count);
    for (int i = 0; i < count; ++i) {
      Row& row = root.emplace_back(1 + random() % longest, element{});
      for (element& value : row) value = static_cast<element>(1 + random() % 127);
      bytes += row.size() * sizeof(element);
    }
    expected = digest(root);
  }

  static std::uint64_t digest(const auto& rows) {
    checksum sum;
    for (const auto& row : rows) sum.add(row.data(), row.size());
    return sum.value();
  }

  void scramble() {
    for (Row& row : root) std::ranges::fill(row, element{});
  }

  std::size_t row_count() const { return root.size(); }
  void each_row(auto visit) {
    for (Row& row : root) visit(row);
  }

  std::vector<Row> root;
  std::size_t bytes;
  std::uint64_t expected;
};

/// A map between 32-bit numbers, filled in a random order. No key is 0.
template <class Map>
struct map_workload {
  explicit map_workload(std::size_t count) : bytes(4 * count * sizeof(typename Map::value_type)) {
    std::mt19937 random;
    while (root.size() < count) root.emplace(random() | 1U << 31, root.size() + 1);
    expected = digest(root);
  }

  /// The order of the entries does not matter.
  static std::uint64_t digest(const auto& entries) {
    std::uint64_t sum = 0;
    for (const auto& entry : entries) sum += std::uint64_t{entry.first} * entry.second;
    return sum;
  }

  void scramble() {
    for (auto& entry : root) entry.second = 0;
  }

  Map root;
  std::size_t bytes;
  std::uint64_t expected;
};

}  // namespace bench
