// A histogram, the code that fills it in a kernel, and a reference to check that against.
#pragma once

#include <ferry/ferry.h>

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

#include "examples/common/processor.cuh"

namespace examples {

/// One sensor's 16-bit readings, and their counts in equal bins.
struct Histogram {
  std::vector<std::uint16_t> readings;
  std::vector<unsigned> counts;
};
FERRY_DESCRIBE(Histogram, (readings, ferry::in), counts);

/// Every histogram's number of bins is a multiple of this.
inline constexpr int coarse_bins = 32;

FERRY_HD inline void fill(ferry::flat<Histogram>& histogram, Team team) {
  for (std::size_t i = team.rank; i < histogram.readings.size(); i += team.size) {
    const std::size_t bin = histogram.readings[i] * histogram.counts.size() / 65536;
    atomic(histogram.counts[bin]).fetch_add(1, relaxed);
  }
}

/// The reference: sorts the readings, and looks up where each bin ends.
inline std::vector<unsigned> count_by_sorting(std::vector<std::uint16_t> readings,
                                              std::size_t bins) {
  std::sort(readings.begin(), readings.end());
  std::vector<unsigned> counts;
  auto start = readings.begin();
  for (std::size_t bin = 1; bin <= bins; ++bin) {
    const auto end = std::lower_bound(start, readings.end(), 65536.0 * bin / bins);
    counts.push_back(end - start);
    start = end;
  }
  return counts;
}

inline bool is_filled_correctly(const Histogram& histogram) {
  return histogram.counts == count_by_sorting(histogram.readings, histogram.counts.size());
}

/// Empty histograms of 32 to 512 bins, each with up to 2,000 readings around one of two peaks.
inline std::vector<Histogram> generate_histograms(int count) {
  std::mt19937 random;
  std::vector<Histogram> histograms(count);
  for (Histogram& histogram : histograms) {
    std::normal_distribution<double> peak(random() % 3 ? 22000 : 47000, 4000 + random() % 4000);
    histogram.counts.resize(coarse_bins * (1 + random() % 16));
    histogram.readings.resize(random() % 2001);
    for (auto& reading : histogram.readings) reading = std::clamp(peak(random), 0.0, 65535.0);
  }
  return histograms;
}

}  // namespace examples
