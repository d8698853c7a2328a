#pragma once

#include <ferry/format/config.h>

#include <cstdint>
#include <type_traits>

// Relaxed atomics on plain integers, for host and device alike.

namespace ferry::detail {

template <class Integer>
FERRY_HD Integer atomic_load(const Integer& value) {
#ifdef __CUDA_ARCH__
  return static_cast<const volatile Integer&>(value);
#else
  return __atomic_load_n(&value, __ATOMIC_RELAXED);
#endif
}

/// A recent value. On a GPU it may come from the cache, where `atomic_load` of a contended word
/// would queue with the atomics.
template <class Integer>
FERRY_HD Integer peek(const Integer& value) {
#ifdef __CUDA_ARCH__
  return value;
#else
  return atomic_load(value);
#endif
}

/// Returns the value before the addition.
template <class Integer>
FERRY_HD Integer atomic_add(Integer& value, Integer amount) {
  static_assert(sizeof(Integer) >= 4,
                "ferry: a GPU cannot append to a count below 32 bits; widen it");
#ifdef __CUDA_ARCH__
  using word = std::conditional_t<sizeof(Integer) == 4, unsigned, unsigned long long>;
  return static_cast<Integer>(
      atomicAdd(reinterpret_cast<word*>(&value), static_cast<word>(amount)));
#else
  return __atomic_fetch_add(&value, amount, __ATOMIC_RELAXED);
#endif
}

FERRY_HD inline void atomic_or(std::uint64_t& value, std::uint64_t bits) {
#ifdef __CUDA_ARCH__
  atomicOr(reinterpret_cast<unsigned long long*>(&value), bits);
#else
  __atomic_fetch_or(&value, bits, __ATOMIC_RELAXED);
#endif
}

/// Gives each caller its own index. `claim(n)` takes n indexes from `counter` and returns the
/// first. The lanes of a warp that name the same counter share one call.
template <class Claim>
FERRY_HD std::uint64_t claim_one([[maybe_unused]] const void* counter, Claim claim) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700  // nvcc 12 builds for sm_52 by default.
  unsigned lower_lanes = 0;
  asm("mov.u32 %0, %%lanemask_lt;" : "=r"(lower_lanes));
  const unsigned peers =
      __match_any_sync(__activemask(), reinterpret_cast<unsigned long long>(counter));
  const unsigned rank = __popc(peers & lower_lanes);
  const unsigned long long first = rank == 0 ? claim(__popc(peers)) : 0;
  return __shfl_sync(peers, first, __ffs(peers) - 1) + rank;
#else
  return claim(1);
#endif
}

}  // namespace ferry::detail
