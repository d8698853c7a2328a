#include "tests/mock_cuda/failing_new.h"

#include <cstdlib>
#include <new>

#include "tests/mock_cuda/fake_runtime.h"

namespace {

thread_local int allocations_to_failure = 0;

}  // namespace

void fake_cuda::fail_allocation(int n) { allocations_to_failure = n; }
bool fake_cuda::allocation_failure_pending() { return allocations_to_failure > 0; }

// ThreadSanitizer's runtime defines these itself, and the threading tests fail no allocation.
#ifdef __has_feature
#if __has_feature(thread_sanitizer)
#define FERRY_KEEP_OPERATOR_NEW
#endif
#endif

#ifndef FERRY_KEEP_OPERATOR_NEW

void* operator new(std::size_t size) {
  const bool is_counted = !fake_cuda::is_running() && allocations_to_failure > 0;
  const bool fails = is_counted && allocations_to_failure == 1;
  if (is_counted) --allocations_to_failure;
  void* const memory = fails ? nullptr : std::malloc(size != 0 ? size : 1);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void* operator new(std::size_t size, const std::nothrow_t&) noexcept {
  return std::malloc(size != 0 ? size : 1);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

#endif
