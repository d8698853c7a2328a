#include "bench/harness/tables.h"

#include <cuda_runtime_api.h>
#include <ferry/cuda/device.h>
#include <omp.h>

#include <algorithm>
#include <format>

#include "bench/harness/median.h"

namespace bench {
namespace {

using line = std::vector<std::string>;

/// Three significant digits or more, with no exponent.
std::string figure(double value) {
  const int decimals = (value < 0.0995) + (value < 9.995) + (value < 99.95);
  return std::format("{:.{}f}", value, decimals);
}

void add_once(line& names, const std::string& name) {
  if (!std::ranges::contains(names, name)) names.push_back(name);
}

/// Lays out the cells of one group that ran. Each workload has a column of medians and of ratios.
class table {
 public:
  table(const std::string& name, const group& group,
        const std::map<std::string, table_reporter::outcome>& outcomes)
      : name_(name), outcomes_(&outcomes) {
    line jobs;
    std::map<std::string, line> ways, ways_run;
    for (const cell& cell : group.cells) {
      add_once(ways[cell.job], cell.way);
      if (!outcomes.contains(name_of(name, cell))) continue;
      add_once(workloads_, cell.workload);
      add_once(jobs, cell.job);
      add_once(ways_run[cell.job], cell.way);
    }
    lines_.push_back({""});
    for (const auto& workload : workloads_) lines_[0].insert(lines_[0].end(), {workload, ""});
    for (const auto& job : jobs) {
      lines_.push_back({job});
      for (const auto& way : ways_run[job]) add_way(job, way, ways[job].front());
      for (const ratio& ratio : group.ratios) {
        if (ratio.job == job) add_ratio(ratio);
      }
    }
  }

  void print(std::ostream& out) const {
    std::vector<std::size_t> widths(lines_[0].size());
    for (const line& fields : lines_) {
      for (std::size_t i = 0; i < fields.size(); ++i) {
        widths[i] = std::max(widths[i], fields[i].size());
      }
    }
    for (const line& fields : lines_) {
      std::string text = std::format("{:{}}", fields[0], widths[0]);
      for (std::size_t i = 1; i < fields.size(); ++i) {
        if (widths[i] > 0) text += std::format(" {:>{}}", fields[i], widths[i]);
      }
      out << text.erase(text.find_last_not_of(' ') + 1) << '\n';
    }
  }

 private:
  const table_reporter::outcome* find(const std::string& workload, const std::string& job,
                                      const std::string& way) const {
    const auto found = outcomes_->find(name_of(name_, {workload, job, way, {}, {}}));
    return found == outcomes_->end() ? nullptr : &found->second;
  }

  std::string quotient(const std::string& workload, const ratio& ratio) const {
    const auto* over = find(workload, ratio.job, ratio.over);
    const auto* under = find(workload, ratio.job, ratio.under);
    const auto timed = [](auto* it) { return it && !it->values.empty() && it->unit.empty(); };
    if (over == under || !timed(over) || !timed(under)) return "";
    return figure(median(over->values) / median(under->values));
  }

  void add_way(const std::string& job, const std::string& way, const std::string& reference) {
    line& fields = lines_.emplace_back(line{" " + way});
    for (const auto& workload : workloads_) {
      const auto* outcome = find(workload, job, way);
      if (!outcome || outcome->values.empty()) {
        fields.insert(fields.end(), {outcome ? "FAILED" : "", ""});
        continue;
      }
      const std::string speed_up = quotient(workload, {job, reference, way});
      fields.push_back(figure(median(outcome->values)) + outcome->unit);
      fields.push_back(speed_up.empty() ? "" : speed_up + "x");
    }
  }

  void add_ratio(const ratio& ratio) {
    line fields{" " + ratio.over + " / " + ratio.under};
    bool any = false;
    for (const auto& workload : workloads_) {
      const std::string text = quotient(workload, ratio);
      any |= !text.empty();
      fields.insert(fields.end(), {text, ""});
    }
    if (any) lines_.push_back(fields);
  }

  std::string name_;
  const std::map<std::string, table_reporter::outcome>* outcomes_;
  line workloads_;
  std::vector<line> lines_;
};

}  // namespace

std::string name_of(const std::string& group, const cell& cell) {
  return group + "/" + cell.workload + "/" + cell.job + "/" + cell.way;
}

bool table_reporter::ReportContext(const Context& /*context*/) {
  std::ostream& out = GetOutputStream();
  cudaDeviceProp device{};
  if (ferry::has_device() && cudaGetDeviceProperties(&device, 0) == cudaSuccess) {
    out << device.name << ", CUDA " << CUDART_VERSION / 1000 << '.' << CUDART_VERSION / 10 % 100;
  } else {
    out << "No GPU: copies are left out, so Ferry's rows time pack and unpack";
  }
  out << ". " << omp_get_max_threads() << " threads.\n"
      << "Medians in microseconds, each beside its speed-up (x) over the job's first way.\n";
#ifndef __OPTIMIZE__
  out << "This build is not optimised, so its times mean nothing: build with -c opt.\n";
#endif
  start_ = latest_ = std::chrono::steady_clock::now();
  return true;
}

void table_reporter::ReportRuns(const std::vector<Run>& runs) {
  for (const Run& run : runs) {
    if (run.run_type == Run::RT_Aggregate) continue;
    const std::string& name = run.run_name.function_name;
    if (!name.starts_with(current_ + "/")) Finalize();
    current_ = name.substr(0, name.find('/'));
    outcome& outcome = outcomes_[name];
    if (run.skipped) {
      GetErrorStream() << name << ": " << run.skip_message << '\n';
    } else if (run.counters.empty()) {
      outcome.values.push_back(run.GetAdjustedRealTime());
    } else {
      outcome.unit = run.counters.begin()->first;
      outcome.values.push_back(run.counters.begin()->second);
    }
  }
  latest_ = std::chrono::steady_clock::now();
}

void table_reporter::Finalize() {
  if (current_.empty()) return;
  const group& group = groups_->at(current_);
  const std::chrono::duration<double> took = latest_ - start_;
  std::ostream& out = GetOutputStream();
  out << '\n' << current_ << ": " << group.title << " (" << figure(took.count()) << " s)\n";
  table(current_, group, outcomes_).print(out);
  out.flush();
  start_ = latest_;
}

}  // namespace bench
