#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>

namespace bench {

/// Finds out whether any heap blocks overlap, with a bit for every 16 bytes of up to 4 GiB of
/// address space. Each thread has a bitmap of its own, which is quicker than atomics on one.
class overlap_check {
 public:
  explicit overlap_check(int threads);

  /// Marks a block that is not empty. Returns false if this thread has marked part of it before.
  bool mark(int thread, const void* block, std::size_t bytes) {
    const std::uintptr_t first = reinterpret_cast<std::uintptr_t>(block) / granule;
    const std::uintptr_t last = (reinterpret_cast<std::uintptr_t>(block) + bytes - 1) / granule;
    std::uint64_t mask = ~std::uint64_t{0} << first % 64;
    std::uint64_t seen = 0;
    for (std::uintptr_t word = first / 64; word <= last / 64; ++word, mask = ~std::uint64_t{0}) {
      if (word == last / 64) mask &= ~std::uint64_t{0} >> (63 - last % 64);
      std::uint64_t& bits = page(thread, slot_of(word / page_words + 1))[word % page_words];
      seen |= bits & mask;
      bits |= mask;
    }
    if (seen) found_.store(true, std::memory_order_relaxed);
    return !seen;
  }

  /// Compares the bitmaps and clears them. Every thread of the team calls it, after a barrier.
  void merge();

  /// Whether any blocks have overlapped so far.
  bool found() const { return found_; }

 private:
  static constexpr std::size_t granule = 16;
  static constexpr std::size_t page_words = 4096;
  static constexpr std::size_t slots = 1024;

  /// The slot that holds a page of the bitmaps. The first thread to need one claims it.
  std::size_t slot_of(std::uintptr_t key) {
    for (std::size_t slot = key % slots;; slot = (slot + 1) % slots) {
      std::uintptr_t held = keys_[slot].load(std::memory_order_relaxed);
      if (held == 0 && keys_[slot].compare_exchange_strong(held, key)) return slot;
      if (held == key) return slot;
    }
  }

  std::uint64_t* page(int thread, std::size_t slot) const {
    return words_.get() + (thread * slots + slot) * page_words;
  }

  int threads_;
  std::array<std::atomic<std::uintptr_t>, slots> keys_{};
  std::shared_ptr<std::uint64_t> words_;
  std::atomic<bool> found_ = false;
};

}  // namespace bench
