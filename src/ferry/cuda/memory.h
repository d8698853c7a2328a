#pragma once

#include <cuda_runtime_api.h>
#include <ferry/cuda/buffer.h>
#include <ferry/cuda/stream.h>

#include <cstddef>
#include <memory>

namespace ferry {
namespace detail {

template <class Resource>
concept memory_resource = requires(Resource& resource, cudaStream_t stream, std::size_t size) {
  { resource.allocate(stream, size, size) } -> std::same_as<void*>;
};

/// RMM's signature before it followed CCCL's.
template <class Resource>
concept legacy_memory_resource = requires(Resource& resource, cudaStream_t stream) {
  { resource.allocate(std::size_t{}, stream) } -> std::same_as<void*>;
};

class device_block;

}  // namespace detail

/// Where an arena's device memory comes from. What it names must outlive the arena.
class memory {
 public:
  /// Ferry's pool.
  memory() = default;

  /// `size` bytes of the current device. An arena that needs more is an error.
  memory(void* device_pointer, std::size_t size) : source_(device_pointer), size_(size) {}

  /// A stream-ordered resource with `allocate(stream, bytes, alignment)` and `deallocate(stream,
  /// pointer, bytes, alignment)`, as in RMM and CCCL, or with RMM's older `allocate(bytes,
  /// stream)`.
  template <class Resource>
    requires detail::memory_resource<Resource> || detail::legacy_memory_resource<Resource>
  explicit memory(Resource& resource)
      : source_(std::addressof(resource)),
        allocate_(allocate_from<Resource>),
        deallocate_(deallocate_to<Resource>) {}

 private:
  friend class detail::device_block;

  template <class Resource>
  static void* allocate_from(void* source, cudaStream_t stream, std::size_t size) {
    auto& resource = *static_cast<Resource*>(source);
    if constexpr (detail::memory_resource<Resource>) {
      return resource.allocate(stream, size, detail::device_alignment);
    } else {
      return resource.allocate(size, stream);
    }
  }

  template <class Resource>
  static void deallocate_to(void* source, cudaStream_t stream, void* block, std::size_t size) {
    auto& resource = *static_cast<Resource*>(source);
    if constexpr (detail::memory_resource<Resource>) {
      resource.deallocate(stream, block, size, detail::device_alignment);
    } else {
      resource.deallocate(block, size, stream);
    }
  }

  void* source_ = nullptr;
  std::size_t size_ = ~std::size_t{0};
  void* (*allocate_)(void*, cudaStream_t, std::size_t) = nullptr;
  void (*deallocate_)(void*, cudaStream_t, void*, std::size_t) = nullptr;
};

namespace detail {

/// Aligned memory of the current device, from any `ferry::memory`. Move-only.
class device_block {
 public:
  device_block() = default;
  device_block(const memory& source, std::size_t size, std::size_t alignment, order when);

  std::byte* data() const { return data_; }
  const device_context& context() const { return context_; }

  /// Says that work on the memory was queued on `stream`, so that it is freed in that order.
  void used_on(cudaStream_t stream);

  /// Says that work on any stream may use the memory.
  void share_between_streams() { pooled_.share_between_streams(); }

 private:
  struct give_back {
    memory source;
    std::size_t size;
    cudaStream_t stream;

    void operator()(void* block) const noexcept;
  };

  std::byte* data_ = nullptr;
  device_context context_;
  cudaStream_t stream_ = nullptr;
  device_buffer pooled_;
  std::unique_ptr<void, give_back> leased_{nullptr, give_back{}};
};

}  // namespace detail
}  // namespace ferry
