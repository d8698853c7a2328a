#pragma once

#include <benchmark/benchmark.h>

#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "bench/harness/group.h"

namespace bench {

/// The name under which Google Benchmark knows a cell.
std::string name_of(const std::string& group, const cell& cell);

/// Prints a table of medians and ratios as each group ends.
class table_reporter : public benchmark::BenchmarkReporter {
 public:
  /// What each repetition of a benchmark gave. No values means that it failed.
  struct outcome {
    std::vector<double> values;
    std::string unit;
  };

  explicit table_reporter(const std::map<std::string, group>& groups) : groups_(&groups) {}

  bool ReportContext(const Context& context) override;
  void ReportRuns(const std::vector<Run>& runs) override;
  void Finalize() override;

 private:
  const std::map<std::string, group>* groups_;
  std::string current_;
  std::map<std::string, outcome> outcomes_;
  std::chrono::steady_clock::time_point start_, latest_;
};

}  // namespace bench
