#pragma once

/// Marks a function that both host code and kernels may call. Empty outside CUDA compilers.
#ifdef __CUDACC__
#define FERRY_HD __host__ __device__
#else
#define FERRY_HD
#endif

/// Forces inlining, for the few functions that run once per pointer.
#define FERRY_INLINE inline __attribute__((always_inline))
#define FERRY_INLINE_LAMBDA __attribute__((always_inline))

/// Gets a function inlined into callers that are `gnu::flatten`. Under GCC that reaches all the way
/// down, and compiles much faster than forcing each level.
#ifdef __clang__
#define FERRY_FLATTENED FERRY_INLINE
#else
#define FERRY_FLATTENED inline
#endif
