#include <benchmark/benchmark.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <exception>
#include <iostream>
#include <span>
#include <stdexcept>

#include "bench/harness/fresh_process.h"
#include "bench/harness/group.h"
#include "bench/harness/tables.h"

namespace bench {
namespace {

void run_here(const cell& cell, meter& meter) {
  cell.run(meter);
  if (!meter.result() || !meter.checked()) throw std::logic_error("nothing measured or checked");
}

/// To Google Benchmark, a whole measurement is one iteration that takes the median time.
bool run(benchmark::State& state, const cell& cell, double seconds) try {
  while (state.KeepRunning()) {
    meter meter(std::chrono::duration<double>{seconds});
    if (const int count = cell.where.fresh_processes) {
      measure_in_fresh_processes(meter, state.name(), seconds > 0 ? count : 1);
    } else {
      run_here(cell, meter);
    }
    state.SetIterationTime(meter.unit().empty() ? *meter.result() : 0);
    if (!meter.unit().empty()) state.counters[meter.unit()] = *meter.result();
  }
  return true;
} catch (const std::exception& error) {
  state.SkipWithError(error.what());
  return false;
}

int run_child(const std::string& name) try {
  for (const auto& [group_name, group] : all_groups()) {
    for (const cell& cell : group.cells) {
      if (name_of(group_name, cell) != name) continue;
      meter meter({});
      run_here(cell, meter);
      report_to_parent(meter);
      return 0;
    }
  }
  throw std::runtime_error("there is no such benchmark");
} catch (const std::exception& error) {
  std::cerr << name << ": " << error.what() << '\n';
  return 1;
}

/// A workload's benchmarks take turns, so that a busy spell on the host slows them all alike.
int run_all(double seconds, int rounds) {
  const auto groups = all_groups();
  bool passed = true;
  for (const auto& [name, group] : groups) {
    for (std::span left(group.cells); !left.empty();) {
      const auto is_other = [&](const cell& next) { return next.workload != left[0].workload; };
      const std::span turn(left.begin(), std::ranges::find_if(left, is_other));
      for (std::size_t i = 0; i != rounds * turn.size(); ++i) {
        const cell& cell = turn[i % turn.size()];
        const auto body = [&](benchmark::State& state) { passed &= run(state, cell, seconds); };
        benchmark::RegisterBenchmark(name_of(name, cell), body)
            ->Iterations(1)
            ->UseManualTime()
            ->Unit(benchmark::kMicrosecond);
      }
      left = left.subspan(turn.size());
    }
  }
  table_reporter tables(groups);
  const bool any = benchmark::RunSpecifiedBenchmarks(&tables) > 0;
  benchmark::Shutdown();
  return any && passed ? 0 : 1;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  static CLI::App app(
      "Times Ferry beside hand-written code. Benchmarks are named group/workload/job/way. "
      "Google Benchmark's --benchmark_filter, _list_tests, _repetitions and _out apply.");
  double seconds = 0.05;
  int rounds = 1;
  std::string child;
  app.add_option("graphs", bench::graph_file(), "Graphs to batch, such as NCI1.txt")
      ->check(CLI::ExistingFile);
  app.add_option("--seconds", seconds, "Sampling time per benchmark; 0 runs and checks each once")
      ->check(CLI::Range(0.0, 3600.0))
      ->capture_default_str();
  app.add_option("--rounds", rounds, "How many turns each benchmark takes; the median is shown")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  app.add_option("--child", child)->group("");
  benchmark::Initialize(&argc, argv, [] { std::cout << app.help(); });
  CLI11_PARSE(app, argc, argv);
  return child.empty() ? bench::run_all(seconds, rounds) : bench::run_child(child);
}
