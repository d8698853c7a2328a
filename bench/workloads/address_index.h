#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace bench {

/// Numbers addresses in order of first sight: a hash table with open addressing.
class address_index {
 public:
  /// It holds up to `capacity` addresses.
  explicit address_index(std::size_t capacity)
      : slots_(std::bit_ceil(2 * capacity)), shift_(64 - std::countr_zero(slots_.size())) {}

  /// The number of `address`, which is `next` if it is new.
  std::size_t number(const void* address, std::size_t next) {
    std::size_t at = reinterpret_cast<std::uintptr_t>(address) * 0x9E3779B97F4A7C15 >> shift_;
    while (slots_[at].address != address) {
      if (!slots_[at].address) {
        slots_[at] = {address, next};
        break;
      }
      at = (at + 1) & (slots_.size() - 1);
    }
    return slots_[at].number;
  }

  void clear() { std::ranges::fill(slots_, slot{}); }

 private:
  struct slot {
    const void* address;
    std::size_t number;
  };

  std::vector<slot> slots_;
  int shift_;
};

}  // namespace bench
