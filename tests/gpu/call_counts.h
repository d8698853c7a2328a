#pragma once

#include <cstddef>

namespace gpu_test {

/// Calls of the real CUDA runtime by this thread, counted by wrapping its symbols at link time.
struct call_counts {
  int copies = 0;
  std::size_t copied_bytes = 0;
  int allocations = 0;  ///< Of device memory, pinned memory and events, and frees too.
  int device_waits = 0;
};

extern thread_local call_counts counted;

/// The calls that `action` makes.
template <class Action>
call_counts calls_of(Action action) {
  counted = {};
  action();
  return counted;
}

}  // namespace gpu_test
