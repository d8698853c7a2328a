#pragma once

#include <ferry/walk/function_ref.h>

#include <cstddef>

namespace ferry::detail {

/// The threads to use when the caller asks for `requested`. Zero means as many as OpenMP and the
/// container's CPU limit allow.
unsigned thread_count(unsigned requested);

/// Runs `task(0)` to `task(count - 1)` on up to `threads` threads. If tasks throw, the caller gets
/// the exception of the lowest one, as it would from a plain loop.
void run_tasks(unsigned threads, std::size_t count, function_ref<void(std::size_t)> task);

/// Calls `part(first, last)` on ranges that cover [0, count), none much shorter than `grain`.
void run_ranges(unsigned threads, std::size_t count, std::size_t grain,
                function_ref<void(std::size_t, std::size_t)> part);

/// Enough tasks that one slow thread does not hold up the rest.
inline constexpr std::size_t tasks_per_thread = 4;

}  // namespace ferry::detail
