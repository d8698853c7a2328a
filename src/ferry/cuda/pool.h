#pragma once

#include <ferry/cuda/buffer.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <mutex>
#include <optional>

namespace ferry::detail {

/// A bounded cache of idle allocations, which drops the oldest first. It never allocates, and has
/// no destructor that could call CUDA after `main`.
class pool {
 public:
  using deleter = void (*)(const allocation&) noexcept;

  /// Until it is given a limit, one that `keeps_newest` keeps its newest block however large.
  constexpr pool(deleter destroy, bool keeps_newest)
      : destroy_(destroy), keeps_newest_(keeps_newest) {}

  /// Removes the newest block that holds `size` bytes in at most twice that, and that is `usable`.
  template <class Predicate>
  std::optional<allocation> take(std::size_t size, Predicate usable) {
    std::unique_lock lock(mutex_);
    for (std::size_t i = count_; i-- > 0;) {
      allocation& block = idle_[i];
      if (block.capacity >= size && block.capacity / 2 < size && usable(block)) return remove(i);
    }
    shrink(lock, idle_.size(), limit_);  // Before the caller allocates.
    return std::nullopt;
  }

  /// Keeps `block` for reuse, and frees what then exceeds the limits.
  void give(const allocation& block) noexcept {
    std::unique_lock lock(mutex_);
    if (block.capacity > limit_ && !keeps_newest_) {
      lock.unlock();
      destroy_(block);
      return;
    }
    shrink(lock, idle_.size() - 1, limit_ - std::min(limit_, block.capacity));
    idle_[count_++] = block;
    bytes_ += block.capacity;
  }

  /// Frees every idle block, and returns whether there was one.
  bool clear() noexcept {
    std::unique_lock lock(mutex_);
    const bool any = count_ > 0;
    shrink(lock, 0, 0);
    return any;
  }

  std::size_t set_limit(std::size_t bytes) noexcept {
    std::unique_lock lock(mutex_);
    keeps_newest_ = false;
    shrink(lock, idle_.size(), bytes);
    return std::exchange(limit_, bytes);
  }

 private:
  allocation remove(std::size_t i) {
    const allocation block = idle_[i];
    std::shift_left(idle_.begin() + i, idle_.begin() + count_--, 1);
    bytes_ -= block.capacity;
    return block;
  }

  void shrink(std::unique_lock<std::mutex>& lock, std::size_t count, std::size_t bytes) {
    while (count_ > count || bytes_ > bytes) {
      const allocation oldest = remove(0);
      lock.unlock();  // Freeing can wait for the device.
      destroy_(oldest);
      lock.lock();
    }
  }

  deleter destroy_;
  bool keeps_newest_;
  std::mutex mutex_;
  std::array<allocation, 128> idle_{};  // Oldest first.
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
  std::size_t limit_ = std::size_t{2} << 30;
};

}  // namespace ferry::detail
