#include <ferry/cuda/check.h>
#include <ferry/cuda/memory.h>
#include <ferry/format/encoding.h>
#include <ferry/format/error.h>

#include <cstdint>
#include <exception>
#include <string>

namespace ferry::detail {
namespace {

std::size_t padding_at(const void* address, std::size_t alignment) {
  return -reinterpret_cast<std::uintptr_t>(address) & (alignment - 1);
}

void check_borrowed(const void* start, std::size_t available, std::size_t needed, int device) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, start), "ferry::memory");
  if (attributes.type != cudaMemoryTypeDevice || attributes.device != device) {
    throw error("ferry::memory", "it is not memory of the current device",
                "pass what cudaMalloc gave on that device");
  }
  if (needed > available) {
    throw error("ferry::memory",
                "the arena needs " + std::to_string(needed) + " bytes, and it has " +
                    std::to_string(available),
                "pass more");
  }
}

}  // namespace

device_block::device_block(const memory& source, std::size_t size, std::size_t alignment,
                           order when)
    : stream_(when.stream) {
  const std::size_t padded = size + (alignment > device_alignment ? alignment : 0);
  void* start = source.source_;
  if (source.allocate_ != nullptr) {
    context_ = device_context::current();
    try {
      start = source.allocate_(source.source_, when.stream, padded);
    } catch (const std::exception& failure) {
      throw error("allocating " + std::to_string(size) + " bytes from the memory resource",
                  failure.what(), "free some memory, or send the data in parts");
    }
    if (start == nullptr) throw_cuda_error(cudaErrorMemoryAllocation, "the memory resource");
    leased_ = {start, give_back{source, padded, when.stream}};
  } else if (source.size_ != memory().size_) {
    context_ = device_context::current();
    check_borrowed(start, source.size_, padding_at(start, alignment) + size, context_.device);
  } else {
    pooled_ = when.how == order::whole_device ? device_buffer(padded)
                                              : device_buffer(padded, when.stream);
    context_ = pooled_.context();
    start = pooled_.data();
  }
  data_ = static_cast<std::byte*>(start) + padding_at(start, alignment);
}

void device_block::used_on(cudaStream_t stream) {
  if (stream != stream_) pooled_.share_between_streams();
  leased_.get_deleter().stream = stream;
}

void device_block::give_back::operator()(void* block) const noexcept {
  if (!process_is_exiting()) source.deallocate_(source.source_, stream, block, size);
}

}  // namespace ferry::detail
