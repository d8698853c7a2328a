// Fills many histograms of differing bin counts, merges them into one, and plots that.
#include <ferry/ferry.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string>
#include <vector>

#include "examples/common/processor.cuh"
#include "examples/common/program.h"
#include "examples/histogram.cuh"

using namespace examples;

struct Detector {
  std::vector<Histogram> sensors;
  unsigned merged[coarse_bins] = {};
};
FERRY_DESCRIBE(Detector, sensors, merged);

FERRY_HD void fill_and_merge(unsigned sensor, Team team, ferry::flat<Detector>* detector) {
  ferry::flat<Histogram>& histogram = detector->sensors[sensor];
  fill(histogram, team);
  team.sync();
  const std::size_t width = histogram.counts.size() / coarse_bins;
  for (int bin = team.rank; bin < coarse_bins; bin += team.size) {
    unsigned sum = 0;
    for (std::size_t i = 0; i < width; ++i) sum += histogram.counts[bin * width + i];
    atomic(detector->merged[bin]).fetch_add(sum, relaxed);
  }
}

void plot(const Detector& detector) {
  const double tallest = std::max(1U, std::ranges::max(detector.merged));
  std::printf("reading    count\n");
  for (int bin = 0; bin < coarse_bins; ++bin) {
    const std::string bar(std::lround(60 * (detector.merged[bin] / tallest)), '#');
    std::printf("%7d %8u %s\n", bin * 65536 / coarse_bins, detector.merged[bin], bar.c_str());
  }
}

int main(int argc, char** argv) {
  int count = 2000;
  const std::vector<Flag> flags{{"--histograms", &count, "Histograms to generate"}};
  return run(argc, argv, "Fills, merges and plots histograms.", flags, [&](bool gpu) {
    Detector detector{generate_histograms(count)};
    const Processor processor{gpu};
    processor.round_trip(detector, [&](ferry::flat<Detector>* root) {
      processor.for_each_in_teams<fill_and_merge>(count, root);
    });
    plot(detector);

    std::vector<std::uint16_t> readings;
    for (const Histogram& sensor : detector.sensors) {
      readings.insert(readings.end(), sensor.readings.begin(), sensor.readings.end());
    }
    check(std::ranges::all_of(detector.sensors, is_filled_correctly), "the histograms");
    check(std::ranges::equal(detector.merged, count_by_sorting(readings, coarse_bins)),
          "the merged counts");
  });
}
