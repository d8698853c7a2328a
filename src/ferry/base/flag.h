#pragma once

#include <ferry/format/config.h>

#include <atomic>

namespace ferry::detail {

/// Sets a flag that many threads may set. It is written only once, so they keep its cache line.
FERRY_INLINE void raise_flag(auto&& flag) {
  if (!flag.load(std::memory_order_relaxed)) flag.store(true, std::memory_order_relaxed);
}

}  // namespace ferry::detail
