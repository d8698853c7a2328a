#pragma once

#include <ferry/format/config.h>
#include <ferry/walk/sheet.h>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace ferry::detail {

/// Shows that blocks do not overlap, if they lie as packing leaves them: group after group, within
/// a group level after level, and within each such *stratum* in the order of their slots.
/// Where all levels are constants, the compiler drops the strata that are not used.
class strata {
 public:
  static constexpr unsigned levels = 6;

  FERRY_INLINE strata() { clear(all{}); }

  /// Returns false unless the block follows the last one of its stratum.
  FERRY_INLINE bool add(group where, unsigned level, std::uintptr_t begin, std::uintptr_t end) {
    stratum& in = all_[static_cast<std::size_t>(where) * levels + level];
    if (begin < in.end) [[unlikely]] {
      if (in.end != unused) return false;
      in.begin = begin;
    }
    in.end = end;
    return true;
  }

  /// Whether each stratum follows the one before, and all lie between these addresses.
  FERRY_INLINE bool lie_within(std::uintptr_t begin, std::uintptr_t end) const {
    return follow(begin, all{}) && begin <= end;
  }

 private:
  using all = std::make_index_sequence<all_groups.size() * levels>;
  static constexpr std::uintptr_t unused = ~std::uintptr_t{0};

  struct stratum {
    std::uintptr_t begin;
    std::uintptr_t end;
  };

  template <std::size_t... Index>
  FERRY_INLINE void clear(std::index_sequence<Index...>) {
    ((all_[Index] = {0, unused}), ...);
  }

  template <std::size_t... Index>
  FERRY_INLINE bool follow(std::uintptr_t& end, std::index_sequence<Index...>) const {
    return (
        (all_[Index].end == unused || std::exchange(end, all_[Index].end) <= all_[Index].begin) &&
        ...);
  }

  stratum all_[all::size()];
};

}  // namespace ferry::detail
