#pragma once

#include <algorithm>
#include <vector>

namespace bench {

/// The middle of some samples, or the mean of the middle two.
inline double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
}

}  // namespace bench
