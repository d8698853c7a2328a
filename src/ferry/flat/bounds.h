#pragma once

#include <ferry/format/config.h>

#include <cstddef>

#ifdef FERRY_CHECKED
#include <cstdio>
#include <cstdlib>
#endif

namespace ferry::detail {

/// Returns `index`. With FERRY_CHECKED defined, an index out of range stops the kernel or program.
FERRY_HD inline std::size_t in_range(std::size_t index, [[maybe_unused]] std::size_t size) {
#ifdef FERRY_CHECKED
  if (index >= size) {
    printf("ferry: index %lld is out of range for size %llu\n", static_cast<long long>(index),
           static_cast<unsigned long long>(size));
#ifdef __CUDA_ARCH__
    __trap();
#else
    std::fflush(stdout);
    std::abort();
#endif
  }
#endif
  return index;
}

}  // namespace ferry::detail
