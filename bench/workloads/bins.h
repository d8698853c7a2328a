#pragma once

#include <cstdint>
#include <vector>

#include "bench/workloads/digest.h"

namespace bench {

struct Bin {
  std::uint32_t* items;
  int count;
};

struct Table {
  int size;
  Bin* bins;
};

/// Where a table's arrays lie on the heap.
enum class heap {
  in_order,      ///< Each is its own malloc, made in the table's order.
  shuffled,      ///< The same, in a random order.
  many_threads,  ///< Each is made by one of 16 threads, in turn.
  one_pool,      ///< All are overlapping slices of one allocation, a quarter of their total size.
};

/// `count` lengths, uniform in [least, most].
std::vector<int> uniform_lengths(int count, int least, int most);

/// A table of arrays of pseudo-random items.
class bins_workload {
 public:
  bins_workload(const std::vector<int>& lengths, heap placement);
  bins_workload(const bins_workload&) = delete;
  bins_workload& operator=(const bins_workload&) = delete;
  ~bins_workload();

  /// `follow` turns the table's pointers into host addresses.
  template <class Follow = decltype(address_in)>
  static std::uint64_t digest(const auto& table, Follow follow = {}) {
    checksum sum;
    const auto* bins = follow(table.bins);
    for (int i = 0; i < table.size; ++i) sum.add(follow(bins[i].items), bins[i].count);
    return sum.value();
  }

  void scramble();

  Table root{};
  std::size_t bytes = sizeof(Table);
  std::uint64_t expected;
  std::vector<std::uint32_t> pool;  ///< Empty unless the placement is one_pool.

 private:
  std::vector<Bin> bins_;
};

/// One of the standard tables.
struct bins_shape {
  const char* name;
  int count;
  int least;
  int most;
  heap placement;

  bins_workload make(int scale = 1) const {
    return {uniform_lengths(count * scale, least, most), placement};
  }

  bins_workload operator()() const { return make(); }
};

inline constexpr bins_shape tiny{"tiny", 8, 5, 5, heap::in_order};
inline constexpr bins_shape medium{"medium", 10'000, 1, 127, heap::shuffled};
inline constexpr bins_shape mesh{"mesh", 1'000'000, 1, 8, heap::in_order};
inline constexpr bins_shape mesh_aged{"mesh-aged", 1'000'000, 1, 8, heap::shuffled};
inline constexpr bins_shape histogram{"histogram", 4096, 1, 32'767, heap::shuffled};

}  // namespace bench
