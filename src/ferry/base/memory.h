#pragma once

#include <ferry/format/config.h>
#include <ferry/format/encoding.h>

#include <cstddef>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>

namespace ferry::detail {

/// Uninitialised host memory. Large blocks sit on huge pages, and are kept for reuse when freed,
/// because touching fresh pages costs more than filling them.
class host_memory {
 public:
  host_memory() = default;
  explicit host_memory(std::size_t size, std::size_t alignment = 64);
  host_memory(host_memory&& other) noexcept { swap(other); }
  host_memory& operator=(host_memory other) noexcept {
    swap(other);
    return *this;
  }
  ~host_memory() {
    if (allocation_ != nullptr) release();
  }

  std::byte* data() const { return data_; }

  /// Gives the pages of a large block back to the system. What it held is lost.
  void forget() const noexcept;

  /// At least the size asked for.
  std::size_t capacity() const { return capacity_; }

 private:
  void release() noexcept;

  void swap(host_memory& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(capacity_, other.capacity_);
    std::swap(allocation_, other.allocation_);
  }

  std::byte* data_ = nullptr;
  std::size_t capacity_ = 0;
  void* allocation_ = nullptr;
};

/// Frees the blocks that are kept for reuse.
void release_host_memory() noexcept;

/// A vector that leaves new elements uninitialised, for threads to fill.
template <class T>
class raw_vector {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  T* data() const { return reinterpret_cast<T*>(memory_.data()); }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T& operator[](std::size_t index) const { return data()[index]; }
  T* begin() const { return data(); }
  T* end() const { return data() + size_; }

  void reserve(std::size_t size) {
    if (size * sizeof(T) > memory_.capacity()) grow(size);
  }

  /// The same, but that the memory which it outgrows does not stay resident.
  void reserve_sparingly(std::size_t size) {
    if (size * sizeof(T) > memory_.capacity()) grow(size, true);
  }

  void resize(std::size_t size) {
    reserve(size);
    size_ = size;
  }

  FERRY_INLINE void push_back(T value) {
    const std::size_t index = size_;
    resize(index + 1);
    data()[index] = value;
  }

  void append(const raw_vector& other) {
    resize(size_ + other.size());
    std::copy(other.begin(), other.end(), end() - other.size());
  }

 private:
  __attribute__((noinline)) void grow(std::size_t size, bool forgets = false) {
    host_memory larger(largest(size * sizeof(T), 2 * memory_.capacity(), std::size_t{768}));
    if (size_ != 0) std::memcpy(larger.data(), data(), size_ * sizeof(T));
    if (forgets) memory_.forget();
    memory_ = std::move(larger);
  }

  host_memory memory_;
  std::size_t size_ = 0;
};

}  // namespace ferry::detail
