// Sends histograms and thousands of small graphs to the GPU in one copy, runs kernels on them, and
// brings the results back into the same objects in one more.
#include <ferry/cuda.h>
#include <ferry/ferry.h>

#include <algorithm>
#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <string>
#include <vector>

#include "examples/common/processor.cuh"
#include "examples/common/program.h"
#include "examples/graph_survey.cuh"
#include "examples/graphs/generate.h"
#include "examples/graphs/read.h"
#include "examples/histogram.cuh"

using namespace examples;

FERRY_HD void fill_histogram(unsigned item, Team team, ferry::items<Histogram> histograms) {
  fill(histograms[item], team);
}

void compute(Processor processor, ferry::items<Histogram> histograms,
             ferry::items<Survey> surveys) {
  processor.for_each_in_teams<fill_histogram>(histograms.size(), histograms);
  processor.for_each_in_teams<measure>(surveys.size(), surveys);
  processor.wait();
}

/// Prints how long each stage of a round trip took.
class Stopwatch {
 public:
  void lap(const char* stage) {
    const std::chrono::duration<double, std::milli> time = Clock::now() - start_;
    std::printf("  %s %8.3f ms", stage, time.count());
    start_ = Clock::now();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

ferry::statistics round_trip(bool gpu, std::vector<Histogram>& histograms,
                             std::vector<Survey>& surveys) {
  Stopwatch watch;
  ferry::batch batch;
  const auto all_histograms = batch.add_each(histograms);
  const auto all_surveys = batch.add_each(surveys);
  if (gpu) {
    auto on_gpu = ferry::upload(batch);  // One copy.
    watch.lap("upload");
    compute({gpu}, on_gpu[all_histograms], on_gpu[all_surveys]);
    watch.lap("kernels");
    on_gpu.download();  // One copy.
    watch.lap("download");
    return on_gpu.stats();
  }
  const auto on_cpu = ferry::pack(batch);
  watch.lap("pack");
  compute({gpu}, on_cpu[all_histograms], on_cpu[all_surveys]);
  watch.lap("loops");
  on_cpu.unpack();
  watch.lap("unpack");
  return on_cpu.stats();
}

void run_batch(bool gpu, const std::vector<Graph>& graphs, const std::vector<Histogram>& empty) {
  std::vector<Histogram> histograms;
  std::vector<Survey> surveys;
  ferry::statistics stats;
  // The first trip starts CUDA and allocates buffers, which later ones reuse.
  for (const char* trip : {"cold", "warm"}) {
    histograms = empty;
    surveys = std::vector<Survey>(graphs.begin(), graphs.end());
    std::printf("%s:", trip);
    stats = round_trip(gpu, histograms, surveys);
    std::printf("\n");
  }
  std::printf("Objects: %zu histograms and %zu graphs, in %" PRIu64 " blocks of memory\n",
              histograms.size(), surveys.size(), stats.blocks);
  std::printf("Bytes:   %" PRIu64 " in the arena, %" PRIu64 " of input, %" PRIu64 " of results\n",
              stats.bytes, stats.bytes_up, stats.bytes_down);
  std::printf("Copies:  %" PRIu64 " between host and GPU\n", stats.copies);
  check(std::ranges::all_of(histograms, is_filled_correctly), "the histograms");
  check(std::ranges::all_of(surveys, is_measured_correctly), "the graphs' statistics");
}

int main(int argc, char** argv) {
  std::string file;
  int graphs = 4000;
  int histograms = 1000;
  const std::vector<Flag> flags{{"file", &file, "A batch of graphs, such as NCI1.txt"},
                                {"--graphs", &graphs, "Graphs to generate if there is no file", 0},
                                {"--histograms", &histograms, "Histograms to generate", 0}};
  return run(argc, argv, "Histograms and graphs to the GPU and back.", flags, [&](bool gpu) {
    run_batch(gpu, file.empty() ? generate_graph_batch(graphs) : read_graph_batch(file),
              generate_histograms(histograms));
  });
}
