#pragma once

#include <ferry/base/function_ref.h>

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

/// The calling thread's number among those of `run_tasks`, or 0 outside it.
unsigned worker_index();

/// How many tasks to make of work that has this many grains. A large job has several for each
/// thread, so that a slow one does not hold up the rest.
std::size_t tasks_for(std::size_t grains, unsigned threads);

}  // namespace ferry::detail
