// Sends histograms and thousands of small graphs to the GPU in one copy, runs kernels on them, and
// brings the results back into the same objects in one more.
#include <ferry/cuda.h>
#include <ferry/ferry.h>

#include <algorithm>
#include <chrono>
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

struct Work {
  std::vector<Histogram> histograms;
  std::vector<Survey> surveys;
};
FERRY_DESCRIBE(Work, histograms, surveys);

FERRY_HD void fill_histogram(unsigned i, Team team, ferry::flat<Work>* work) {
  fill(work->histograms[i], team);
}

FERRY_HD void measure_graph(unsigned i, Team team, ferry::flat<Work>* work) {
  measure(work->surveys[i], team);
}

void compute(Processor processor, const Work& work, ferry::flat<Work>* root) {
  processor.for_each_in_teams<fill_histogram>(work.histograms.size(), root);
  processor.for_each_in_teams<measure_graph>(work.surveys.size(), root);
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

auto round_trip_on_gpu(Work& work) {
  Stopwatch watch;
  auto on_gpu = ferry::upload(work);  // One copy.
  watch.lap("upload");
  compute({.gpu = true}, work, on_gpu.root());
  watch.lap("kernels");
  on_gpu.download(work);  // One copy.
  watch.lap("download");
  return on_gpu.stats();
}

auto round_trip_on_cpu(Work& work) {
  Stopwatch watch;
  auto arena = ferry::pack(work);
  watch.lap("pack");
  compute({.gpu = false}, work, arena.root());
  watch.lap("loops");
  arena.unpack(work);
  watch.lap("unpack");
  return arena.stats();
}

void run_batch(bool gpu, const std::vector<Graph>& graphs, int histograms) {
  Work work;
  decltype(round_trip_on_cpu(work)) stats{};
  // The first trip starts CUDA and allocates buffers, which later ones reuse.
  for (const char* trip : {"cold", "warm"}) {
    work = {generate_histograms(histograms), {graphs.begin(), graphs.end()}};
    std::printf("%s:", trip);
    stats = gpu ? round_trip_on_gpu(work) : round_trip_on_cpu(work);
    std::printf("\n");
  }
  std::printf("Objects: %zu histograms and %zu graphs, in %zu blocks of memory\n",
              work.histograms.size(), work.surveys.size(), std::size_t{stats.blocks});
  std::printf("Bytes:   %zu in the arena, %zu sent, %zu read back\n", std::size_t{stats.bytes},
              std::size_t{stats.bytes_up}, std::size_t{stats.bytes_down});
  std::printf("Copies:  %zu between host and GPU\n", std::size_t{stats.copies});
  check(std::ranges::all_of(work.histograms, is_filled_correctly), "the histograms");
  check(std::ranges::all_of(work.surveys, is_measured_correctly), "the graphs' statistics");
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
              histograms);
  });
}
