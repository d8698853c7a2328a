#pragma once

#include <ferry/format/config.h>

// Code for processors with AVX-512, in a program that also runs on those without.

namespace ferry::detail {

#ifdef __x86_64__

#define FERRY_WIDE __attribute__((target("avx512bw,avx512dq,avx512vl,bmi2")))

inline bool has_wide_vectors() { return __builtin_cpu_supports("avx512bw"); }

/// Calls `work()`, which is compiled for such a processor.
template <class Work>
FERRY_WIDE __attribute__((flatten)) auto run_wide(Work work) {
  return work();
}

#endif

/// Calls `work()`, compiled for this processor.
template <class Work>
FERRY_INLINE auto with_wide_vectors(Work work) {
#ifdef __x86_64__
  if (has_wide_vectors()) return run_wide(work);
#endif
  return work();
}

}  // namespace ferry::detail
