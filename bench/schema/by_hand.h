#pragma once

#include <flatbuffers/flatbuffers.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <stdexcept>

#include "bench/harness/staging.h"
#include "bench/schema/histograms.h"

// What a program does without Ferry. Each way writes straight into pinned memory that it keeps.
namespace bench {

struct raw_bin {
  const std::uint32_t* items;
  std::uint32_t count;
};

/// Enough for the bins and items of a histogram whose buffer has `buffer_size` bytes.
inline std::size_t room_for_bins(std::size_t buffer_size) { return 2 * buffer_size; }

/// Lays out an array of `raw_bin`, then the items, and returns the bytes used. `items_of` gives
/// the items of an element of `bins`.
std::size_t flatten_bins(const mirror& to, const auto& bins, auto items_of) {
  auto* bin = to.at<raw_bin>();
  auto* next = to.at<std::uint32_t>(bins.size() * sizeof(raw_bin));
  for (const auto& source : bins) {
    const auto& items = items_of(source);
    *bin++ = {to.to_device(next), static_cast<std::uint32_t>(items.size())};
    next = std::copy_n(items.data(), items.size(), next);
  }
  return reinterpret_cast<std::byte*>(next) - to.host;
}

inline std::size_t flatten(const mirror& to, const schemas::HistogramT& histogram) {
  return flatten_bins(to, histogram.bins, [](const auto& bin) -> auto& { return bin->items; });
}

inline std::size_t flatten(const mirror& to, const schemas::Histogram& histogram) {
  return flatten_bins(to, *histogram.bins(),
                      [](const auto* bin) -> auto& { return *bin->items(); });
}

/// Has a builder build in the host side of a mirror.
class staging_allocator : public flatbuffers::Allocator {
 public:
  staging_allocator(const mirror& memory, std::size_t capacity)
      : memory_(memory), capacity_(capacity) {}

  std::uint8_t* allocate(std::size_t size) override {
    if (size > capacity_) throw std::length_error("the builder outgrew its pinned memory");
    return memory_.at<std::uint8_t>();
  }
  void deallocate(std::uint8_t* /*bytes*/, std::size_t /*size*/) override {}

 private:
  mirror memory_;
  std::size_t capacity_;
};

}  // namespace bench
