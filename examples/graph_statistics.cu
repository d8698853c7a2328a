// Streams small graphs through a pipeline, and prints the means of their statistics by class.
#include <ferry/cuda.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

#include "examples/common/processor.cuh"
#include "examples/common/program.h"
#include "examples/graph_survey.cuh"
#include "examples/graphs/generate.h"
#include "examples/graphs/read.h"

using namespace examples;

void measure_on_gpu(std::vector<Survey>& surveys, std::size_t byte_limit) {
  ferry::pipeline<Survey> line(byte_limit, [](ferry::items<Survey> part, cudaStream_t stream) {
    Processor{.gpu = true, .stream = stream}.for_each_in_teams<measure>(part.size(), part);
  });
  for (Survey& survey : surveys) line.add(survey);
  line.finish();
  std::printf("%zu graphs went in %zu batches.\n", line.finished(), line.batches());
}

void measure_on_cpu(std::vector<Survey>& surveys) {
  ferry::batch batch;
  const auto all = batch.add_each(surveys);
  const auto arena = ferry::pack(batch);
  Processor{.gpu = false}.for_each_in_teams<measure>(all.size(), arena[all]);
  arena.unpack();
}

void print_means(const std::vector<Survey>& surveys) {
  struct Sums {
    double graphs, nodes, edges, max_degree, triangles, components;
  };
  std::map<int, Sums> classes;
  for (const Survey& survey : surveys) {
    Sums& sums = classes[survey.graph->label];
    sums.graphs += 1;
    sums.nodes += survey.graph->tags.size();
    sums.edges += survey.statistics.edges;
    sums.max_degree += survey.statistics.max_degree;
    sums.triangles += survey.statistics.triangles;
    sums.components += survey.statistics.components;
  }
  std::printf("class  graphs    nodes    edges  max degree  triangles  components\n");
  for (const auto& [label, sums] : classes) {
    const double n = sums.graphs;
    std::printf("%5d %7.0f %8.2f %8.2f %11.2f %10.2f %11.2f\n", label, n, sums.nodes / n,
                sums.edges / n, sums.max_degree / n, sums.triangles / n, sums.components / n);
  }
}

int main(int argc, char** argv) {
  std::string file;
  int count = 4000;
  int kibibytes = 256;
  const std::vector<Flag> flags{{"file", &file, "A batch of graphs, such as ENZYMES.txt"},
                                {"--graphs", &count, "Graphs to generate if there is no file"},
                                {"--batch-kib", &kibibytes, "The most to send to a GPU at once"}};
  return run(argc, argv, "Statistics of many small graphs.", flags, [&](bool gpu) {
    const std::vector<Graph> graphs =
        file.empty() ? generate_graph_batch(count) : read_graph_batch(file);
    std::vector<Survey> surveys(graphs.begin(), graphs.end());
    if (gpu) {
      measure_on_gpu(surveys, std::size_t{1024} * kibibytes);
    } else {
      measure_on_cpu(surveys);
    }
    print_means(surveys);
    check(std::ranges::all_of(surveys, is_measured_correctly), "the graphs' statistics");
  });
}
