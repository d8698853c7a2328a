#pragma once

#include <cstdint>
#include <span>

namespace ferry::detail {

/// How the entries of a map compare. One of the two is set.
struct entry_order {
  /// For integer keys: a number that ascends with the key, so that comparing misses no cache.
  std::uint64_t (*rank)(const void* entry) = nullptr;
  bool (*less)(const void* a, const void* b) = nullptr;
};

/// Sorts the addresses of entries. Equal ones keep their order.
void sort_entries(std::span<const void*> entries, entry_order order, unsigned threads);

/// Sorts addresses by value, and finds one among those.
void sort_addresses(std::span<const void*> addresses);
bool has_address(std::span<const void* const> sorted, const void* address);

}  // namespace ferry::detail
