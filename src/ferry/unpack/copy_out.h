#pragma once

#include <ferry/base/copy.h>
#include <ferry/layout/layout.h>
#include <ferry/pack/copy_runs.h>
#include <ferry/walk/columns.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace ferry::detail {

/// Elements to copy from an arena to the host.
struct transfer {
  const layout* type;
  const std::byte* from;
  std::byte* to;
  std::uint64_t count;
  direction wanted = returns;  ///< Runs that travel any of these ways are copied.
};

/// Copies the plain members of elements, and leaves their slots alone. One thread uses one.
class copier {
 public:
  copier(geometry in, bool streaming) : in_(in), queue_(streaming) {}

  FERRY_INLINE void add(const transfer& block, std::uint64_t first, std::uint64_t last) {
    const layout& type = *block.type;
    const std::uint64_t size = type.size[in_];
    const std::uint64_t host_size = type.size[host_geometry];
    const std::byte* from = block.from + first * size;
    std::byte* to = block.to + first * host_size;
    if (type.dense) return queue_.add({to, from, (last - first) * size});
    if (type.gaps_are_padding && !type.runs.empty() && first != last) {
      // The padding at the end of a base class may hold members of another.
      const run& tail = type.runs.back();
      return queue_.add({to, from, (last - first - 1) * size + tail.offset[in_] + tail.size});
    }
    if (last - first == 1) {
      for (const run& bytes : type.runs) {
        if ((bytes.travels & block.wanted) == 0) continue;
        queue_.add({to + bytes.offset[host_geometry], from + bytes.offset[in_], bytes.size});
      }
      return;
    }
    for (; first < last;
         first += column_length, from += column_length * size, to += column_length * host_size) {
      const std::uint64_t count = std::min<std::uint64_t>(column_length, last - first);
      copy_runs(type, block.wanted, host_geometry, in_, [&](auto visit) FERRY_INLINE_LAMBDA {
        for (std::uint64_t i = 0; i != count; ++i) visit(to + i * host_size, from + i * size);
      });
    }
  }

  void finish() { queue_.finish(); }

 private:
  geometry in_;
  scatter_queue queue_;
};

}  // namespace ferry::detail
