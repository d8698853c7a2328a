#pragma once

#include <flatbuffers/flatbuffers.h>

#include <cstdint>
#include <memory>
#include <numeric>
#include <random>
#include <vector>

#include "histogram_ferry_objects.h"

namespace bench {

namespace schemas = ferry::schemas;

/// A histogram of `count` tables, each with 1 to `longest` items, as flatc's objects.
inline schemas::HistogramT make_histogram(int count, int longest) {
  std::mt19937 random(1);
  schemas::HistogramT histogram;
  histogram.bins.reserve(count);
  for (int i = 0; i < count; ++i) {
    auto& bin = *histogram.bins.emplace_back(std::make_unique<schemas::BinT>());
    bin.items.resize(1 + random() % longest);
    for (std::uint32_t& item : bin.items) item = random();
  }
  return histogram;
}

/// The sum of each bin, wrapped to 32 bits.
inline std::vector<std::uint32_t> sums_of(const schemas::HistogramT& histogram) {
  std::vector<std::uint32_t> sums;
  sums.reserve(histogram.bins.size());
  for (const auto& bin : histogram.bins) {
    sums.push_back(std::reduce(bin->items.begin(), bin->items.end()));
  }
  return sums;
}

inline void pack(flatbuffers::FlatBufferBuilder& builder, const schemas::HistogramT& histogram) {
  schemas::FinishHistogramBuffer(builder, schemas::Histogram::Pack(builder, &histogram));
}

/// The same histogram as objects and as a finished buffer.
struct histogram_workload {
  histogram_workload(int count, int longest)
      : objects(make_histogram(count, longest)), sums(sums_of(objects)) {
    flatbuffers::FlatBufferBuilder builder;
    pack(builder, objects);
    buffer = builder.Release();
  }

  schemas::HistogramT objects;
  std::vector<std::uint32_t> sums;
  flatbuffers::DetachedBuffer buffer;
};

}  // namespace bench
