#pragma once

#include <ferry/base/branchless.h>
#include <ferry/format/config.h>
#include <ferry/format/encoding.h>
#include <ferry/format/error.h>
#include <ferry/walk/nodes.h>
#include <ferry/walk/reader.h>

#include <cstddef>
#include <cstdint>

namespace ferry::detail {

/// Reads the slots of nodes: on the host, or in an arena that it does not trust.
template <bool InArena>
class node_reader {
 public:
  node_reader(const layout& type, const side& from)
      : slots_(type, from.geometry()),
        lowest_(reinterpret_cast<std::uintptr_t>(from.arena.data()) + from.first_block),
        reach_(from.arena.size() - from.first_block - type.size[from.geometry()]),
        low_bits_(type.alignment[from.geometry()] - 1),
        is_relative_(from.what == side::flat),
        origin_(is_relative_ ? 0 : lowest_ - from.first_block - from.device_address),
        null_(is_relative_ ? null_offset : 0) {}

  const slot_offsets& slots() const { return slots_; }

  /// Calls `visit(target)` on each slot of a node, null ones too. At a fault it throws an error
  /// that names nothing: a walk with records can then say which member it is.
  template <class Visit>
  FERRY_INLINE void each_target(const std::byte* node, Visit visit) const {
    for (const std::uint64_t offset : slots_) visit(target(node + offset));
  }

 private:
  FERRY_INLINE const std::byte* target(const std::byte* slot) const {
    if constexpr (!InArena) return load<const std::byte*>(slot);
    const auto word = load<std::uint64_t>(slot);
    const std::uintptr_t address =
        word + (is_relative_ ? reinterpret_cast<std::uintptr_t>(slot) : origin_);
    const bool exists = word != null_;
    if (choose(exists, (address - lowest_ > reach_ ? 1 : 0) | (address & low_bits_), 0) != 0)
      fail();
    return reinterpret_cast<const std::byte*>(choose(exists, address, 0));
  }

  [[noreturn]] static void fail() {
    throw error("arena", "a link is damaged", "look for a stray write");
  }

  slot_offsets slots_;
  std::uintptr_t lowest_;
  std::uint64_t reach_;
  std::uint64_t low_bits_;
  bool is_relative_;
  std::uintptr_t origin_;  ///< Turns a device address into one of the host.
  std::uint64_t null_;
};

}  // namespace ferry::detail
