#pragma once

#include <functional>

#include "bench/baselines/bins_by_hand.h"
#include "bench/baselines/nodes_by_hand.h"
#include "bench/baselines/way.h"

namespace bench {

/// The best hand-written ways. Tables are tried with and without streaming stores.
struct tuned_upload {
  int threads;
  std::function<void()> prepare = {};
  overlap_check* overlaps = nullptr;

  void operator()(meter& meter, bins_workload& data) const {
    for (const bool streaming : {false, true}) {
      time_upload(meter, data, threaded_bins(data, threads, streaming, overlaps), prepare);
    }
  }

  void operator()(meter& meter, tree_workload& data) const {
    time_upload(meter, data, threaded_tree(data, threads, overlaps), prepare);
  }
};

struct tuned_read_back {
  int threads;

  void operator()(meter& meter, bins_workload& data) const {
    for (const bool streaming : {false, true}) {
      time_read_back(meter, data, threaded_bins(data, threads, streaming));
    }
  }

  void operator()(meter& meter, tree_workload& data) const {
    time_read_back(meter, data, threaded_tree(data, threads));
  }
};

}  // namespace bench
