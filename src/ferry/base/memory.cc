#include <ferry/base/memory.h>
#include <ferry/format/encoding.h>
#include <sys/mman.h>

#include <array>
#include <cstdint>
#include <mutex>
#include <new>

namespace ferry::detail {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20;

/// From this size on, malloc would hand the pages back to the system.
constexpr std::size_t smallest_kept = std::size_t{64} << 10;
constexpr std::size_t most_bytes_kept = std::size_t{1} << 30;

struct block {
  std::byte* data;
  std::size_t capacity;
  void* allocation;
};

/// The blocks freed last, oldest first. It has no destructor, so that it outlives every user.
class block_cache {
 public:
  /// The best fit that wastes no more than `size` times three, or a null block.
  __attribute__((noinline)) block take(std::size_t size) {
    const std::scoped_lock lock(mutex_);
    std::size_t best = count_;
    for (std::size_t i = 0; i != count_; ++i) {
      const std::size_t capacity = blocks_[i].capacity;
      if (capacity < size || capacity / 4 > size) continue;
      if (best == count_ || capacity <= blocks_[best].capacity) best = i;
    }
    return best == count_ ? block{} : remove(best);
  }

  __attribute__((noinline)) void keep(const block& freed) {
    const std::scoped_lock lock(mutex_);
    if (count_ == blocks_.size()) ::operator delete(remove(0).allocation);
    blocks_[count_++] = freed;
    bytes_ += freed.capacity;
    while (bytes_ > most_bytes_kept) ::operator delete(remove(0).allocation);
  }

  void clear() {
    const std::scoped_lock lock(mutex_);
    while (count_ != 0) ::operator delete(remove(0).allocation);
  }

 private:
  block remove(std::size_t index) {
    const block removed = blocks_[index];
    std::copy(blocks_.begin() + index + 1, blocks_.begin() + count_--, blocks_.begin() + index);
    bytes_ -= removed.capacity;
    return removed;
  }

  std::mutex mutex_;
  std::array<block, 256> blocks_ = {};
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
};

constinit block_cache cache;

block allocate(std::size_t size, std::size_t alignment) {
  if (size >= smallest_kept) {
    if (const block kept = cache.take(size); kept.data != nullptr) return kept;
    alignment = size >= 2 * huge_page ? huge_page : max_alignment;
  }
  void* const allocation = ::operator new(size + alignment - 1);
  auto* const data = reinterpret_cast<std::byte*>(
      align_up(reinterpret_cast<std::uintptr_t>(allocation), alignment));
  if (alignment == huge_page) madvise(data, size, MADV_HUGEPAGE);
  return {data, size, allocation};
}

}  // namespace

host_memory::host_memory(std::size_t size, std::size_t alignment) {
  const block made = allocate(size, alignment);
  data_ = made.data;
  capacity_ = made.capacity;
  allocation_ = made.allocation;
}

void host_memory::release() noexcept {
  if (capacity_ >= smallest_kept) {
    cache.keep({data_, capacity_, allocation_});
  } else {
    ::operator delete(allocation_);
  }
}

void host_memory::forget() const noexcept {
  if (capacity_ >= 4 * smallest_kept)
    madvise(data_, capacity_ / max_alignment * max_alignment, MADV_DONTNEED);
}

void release_host_memory() noexcept { cache.clear(); }

}  // namespace ferry::detail
