#pragma once

#include <ferry/base/function_ref.h>
#include <ferry/base/memory.h>
#include <ferry/base/slabs.h>
#include <ferry/layout/site.h>
#include <ferry/walk/sweep.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace ferry::detail {

/// A plain array whose length, or whose container's buffer, may not be what the plan says.
struct resized {
  const site* how;
  std::byte* member;  ///< On the host. Once it has its new length, its elements.
  const std::byte* values;
  std::uint64_t count;
  change* growth = nullptr;
};

/// Gives arrays on the host the lengths and values that they have in an arena.
class resizer {
 public:
  /// Only `host_threads` may call the containers. The arrays hold at most `bytes`.
  resizer(std::span<resized> arrays, geometry in, std::uint64_t bytes, unsigned host_threads)
      : arrays_(arrays), in_(in), bytes_(bytes), host_threads_(host_threads) {}

  /// Does all that can fail. After an error the containers are as they were, and otherwise `commit`
  /// must follow.
  void allocate(unsigned threads);

  void commit(bool streaming);

 private:
  struct weigher {
    weight operator()(std::uint32_t i) const {
      return copy_weight(*all[i]->how->target, all[i]->count);
    }

    const resized* const* all;
  };

  bool is_long(const resized& array) const;
  void share(function_ref<void(std::span<resized>)> visit) const;

  std::span<resized> arrays_;
  geometry in_;
  std::uint64_t bytes_;
  unsigned host_threads_;
  slabs changes_;
  raw_vector<const resized*> long_ones_;  ///< Threads share these by bytes, in a pass of their own.
  std::optional<sweeper<weigher>> long_shares_;
};

}  // namespace ferry::detail
