#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>

#include "bench/harness/staging.h"
#include "bench/workloads/containers.h"

// Careful one-thread ways. Their read-backs assume that kernels changed only values.
namespace bench {

/// Compressed rows: 32-bit offsets, then all the elements. The workload lists its rows.
template <class Data>
class hand_rows {
 public:
  explicit hand_rows(Data& data) : data_(data) {}

  std::size_t flatten(mirror out) const {
    auto* start = out.at<std::uint32_t>();
    element* const elements = elements_in(out);
    std::uint32_t used = *start++ = 0;
    data_.each_row([&](const auto& row) {
      std::copy(row.begin(), row.end(), elements + used);
      *start++ = used += row.size();
    });
    return reinterpret_cast<std::byte*>(elements + used) - out.host;
  }

  void read_back(mirror in) const {
    const element* from = elements_in(in);
    data_.each_row([&](auto&& row) {
      if (!row.empty()) std::memcpy(row.data(), from, row.size() * sizeof(element));
      from += row.size();
    });
  }

  std::uint64_t digest(mirror in) const {
    checksum sum;
    const auto* start = in.at<std::uint32_t>();
    for (std::size_t i = 0; i < data_.row_count(); ++i) {
      sum.add(elements_in(in) + start[i], start[i + 1] - start[i]);
    }
    return sum.value();
  }

 private:
  using element = typename Data::element;

  element* elements_in(mirror buffer) const {
    return buffer.at<element>((data_.row_count() + 1) * sizeof(std::uint32_t));
  }

  Data& data_;
};

using map_entry = std::pair<std::uint32_t, std::uint32_t>;

/// An ordered map as a sorted array, for binary search.
template <class Map>
class hand_sorted_map {
 public:
  explicit hand_sorted_map(map_workload<Map>& data) : map_(data.root) {}

  std::size_t flatten(mirror out) const {
    std::ranges::copy(map_, out.at<map_entry>());
    return map_.size() * sizeof(map_entry);
  }

  void read_back(mirror in) const {
    const auto* from = in.at<map_entry>();
    for (auto& entry : map_) entry.second = from++->second;
  }

  std::uint64_t digest(mirror in) const {
    return map_workload<Map>::digest(std::span(in.at<map_entry>(), map_.size()));
  }

 private:
  Map& map_;
};

/// An unordered map as a table with open addressing, in which key 0 marks a free slot. Its bytes
/// depend on the order of insertion, but it needs no sort.
template <class Map>
class hand_hash_table {
 public:
  explicit hand_hash_table(map_workload<Map>& data)
      : map_(data.root), slots_(std::bit_ceil(map_.size() * 3 / 2)) {}

  std::size_t flatten(mirror out) const {
    std::fill_n(out.at<map_entry>(), slots_, map_entry{});
    for (const auto& entry : map_) slot_of(entry.first, out) = entry;
    return slots_ * sizeof(map_entry);
  }

  void read_back(mirror in) const {
    for (auto& entry : map_) entry.second = slot_of(entry.first, in).second;
  }

  std::uint64_t digest(mirror in) const {
    return map_workload<Map>::digest(std::span(in.at<map_entry>(), slots_));
  }

 private:
  map_entry& slot_of(std::uint32_t key, mirror buffer) const {
    auto* table = buffer.at<map_entry>();
    std::size_t at = std::uint64_t{key * 0x9E3779B9U} * slots_ >> 32;
    while (table[at].first != key && table[at].first != 0) at = (at + 1) & (slots_ - 1);
    return table[at];
  }

  Map& map_;
  std::size_t slots_;
};

}  // namespace bench
