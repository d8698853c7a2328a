#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "bench/harness/meter.h"

// A group is one table of results. Its columns are workloads, and its rows are the ways of doing
// each job. A job's first way is the one that the others are compared with. Each cell is the
// benchmark `group/workload/job/way`. Names hold no slash and nothing special in a regex.
//
//   const bench::registration sums("sums", "Adding up", [](bench::group& group) {
//     auto ones = group.workload("ones", [] { return std::vector<int>(1000, 1); });
//     ones.add("sum", "reduce", [](bench::meter& meter, std::vector<int>& data) {
//       int sum = 0;
//       meter.time([&] { sum = std::reduce(data.begin(), data.end()); });
//       meter.expect(sum == 1000);
//     });
//   });
namespace bench {

/// Where a benchmark runs.
struct placement {
  bool needs_gpu = false;   ///< It is left out on a machine without one.
  int fresh_processes = 0;  ///< If not 0, its result is the median of that many new processes.
};

inline constexpr placement on_gpu{.needs_gpu = true};

/// One benchmark.
struct cell {
  std::string workload;
  std::string job;
  std::string way;
  placement where;
  std::function<void(meter&)> run;
};

/// An extra row: the time of the way `over` divided by that of the way `under`.
struct ratio {
  std::string job;
  std::string over;
  std::string under;
};

/// Makes a workload's data.
using maker = std::shared_ptr<std::function<std::shared_ptr<void>()>>;

/// The data of a workload. Only the latest is kept, and the heap is tidied before the next is made.
void* data_of(const maker& make);

/// A workload, whose data is made when a benchmark first needs it.
template <class Data>
class column {
 public:
  column(std::vector<cell>& cells, std::string name, maker make)
      : cells_(&cells), name_(std::move(name)), make_(std::move(make)) {}

  /// Adds a benchmark. It must leave the data fit for the next.
  void add(std::string job, std::string way, std::function<void(meter&, Data&)> run,
           placement where = {}) const {
    cells_->push_back({name_, std::move(job), std::move(way), where,
                       [make = make_, run = std::move(run)](meter& meter) {
                         run(meter, *static_cast<Data*>(data_of(make)));
                       }});
  }

 private:
  std::vector<cell>* cells_;
  std::string name_;
  maker make_;
};

/// A table of benchmarks, which run in the order in which they are added.
struct group {
  std::string title;
  std::vector<cell> cells;
  std::vector<ratio> ratios;

  /// Adds a column for the data that `make` returns, which need not be movable.
  template <class Make>
  auto workload(std::string name, Make make) {
    using data = decltype(make());
    // NOLINTNEXTLINE(modernize-make-shared): that would move the data
    const auto erased = [make] { return std::shared_ptr<data>(new data(make())); };
    return column<data>(cells, std::move(name), std::make_shared<maker::element_type>(erased));
  }
};

/// Defining one at namespace scope adds a group to the program. `fill` runs in main.
struct registration {
  registration(const char* name, const char* title, void (*fill)(group&));
};

/// Every registered group, filled in, by name.
std::map<std::string, group> all_groups();

/// The file of graphs named on the command line, or an empty string.
std::string& graph_file();

}  // namespace bench
