#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace ferry::detail {

/// The first bytes of every arena. The context, if any, follows it.
struct header {
  static constexpr std::array<char, 6> ferry_magic = {'F', 'E', 'R', 'R', 'Y', '\0'};
  static constexpr std::uint16_t current_version = 1;

  std::array<char, 6> magic = ferry_magic;
  std::uint16_t version = current_version;
  std::uint64_t fingerprint = 0;  ///< Of the root's type and the context's.
  std::uint64_t size = 0;         ///< Of the whole arena, in bytes.
  std::uint64_t root = 0;         ///< The root's offset from the start of the arena.
  std::uint64_t spare = 0;        ///< The offset of the spare region, or 0 if there is none.
  std::uint32_t context_size = 0;
  std::uint32_t alignment = 0;  ///< What the arena's address must be a multiple of.
  std::uint64_t reserved = 0;
  std::uint64_t zero = 0;  ///< The target of empty arrays, and the terminator of empty strings.
};
static_assert(sizeof(header) == 64);

/// Where a link to an empty array points.
inline constexpr std::uint64_t empty_target = offsetof(header, zero);

/// The first bytes of the spare region. Both sizes include this struct.
struct spare_header {
  std::uint64_t wanted = 0;  ///< Counts every request, whether or not it fitted.
  std::uint64_t size = 0;
};

}  // namespace ferry::detail
