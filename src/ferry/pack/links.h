#pragma once

#include <ferry/base/branchless.h>
#include <ferry/format/config.h>
#include <ferry/format/encoding.h>
#include <ferry/layout/layout.h>

#include <cstdint>

namespace ferry::detail {

/// What a link holds: a distance from itself or, in a native arena, a device address.
class link_encoder {
 public:
  link_encoder(geometry arena, std::uintptr_t device_address)
      : base_(arena == host_geometry ? device_address : 0),
        is_relative_(arena == host_geometry ? 0 : 1),
        null_(arena == host_geometry ? 0 : null_offset) {}

  /// A link at offset `at` that leads to offset `target`.
  FERRY_INLINE std::uint64_t operator()(std::uint64_t at, std::uint64_t target) const {
    return base_ + target - at * is_relative_;
  }

  /// The same, or else null.
  FERRY_INLINE std::uint64_t operator()(std::uint64_t at, std::uint64_t target, bool exists) const {
    return choose(exists, (*this)(at, target), null_);
  }

 private:
  std::uint64_t base_;
  std::uint64_t is_relative_;
  std::uint64_t null_;
};

}  // namespace ferry::detail
