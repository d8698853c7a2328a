#pragma once

#include <cstdint>
#include <vector>

#include "bench/baselines/overlap_check.h"
#include "bench/harness/staging.h"
#include "bench/workloads/bins.h"

// These ways lay out a Table, its Bins and their items, linked by device addresses.
// NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): ways are chosen at compile time.
namespace bench {

/// One thread, one pass, and a memcpy for each array.
class hand_bins {
 public:
  explicit hand_bins(bins_workload& data) : data_(data) {}

  std::size_t flatten(mirror out) const;
  void read_back(mirror in) const;
  static std::uint64_t digest(mirror in);

 protected:
  bins_workload& data_;  // NOLINT(readability-identifier-naming): private to these ways
};

/// For arrays that are known to be slices of one pool, which it copies once.
class hand_pool : public hand_bins {
 public:
  using hand_bins::hand_bins;

  std::size_t flatten(mirror out) const;
  void read_back(mirror in) const;
};

/// Threads, prefetching, short arrays copied without a branch, and optionally streaming stores.
class threaded_bins : public hand_bins {
 public:
  /// With `overlaps`, flatten also marks every array there.
  threaded_bins(bins_workload& data, int threads, bool streaming,
                overlap_check* overlaps = nullptr);

  std::size_t flatten(mirror out);
  void read_back(mirror in) const;

 private:
  /// The first bin of a chunk.
  int start_of(int chunk) const;

  int threads_;
  bool streaming_;
  overlap_check* overlaps_;
  int chunks_;
  std::vector<std::size_t> chunk_bytes_;
};

}  // namespace bench
// NOLINTEND(bugprone-derived-method-shadowing-base-method)
