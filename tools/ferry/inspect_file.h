#pragma once

#include <ferry/file/catalog.h>
#include <ferry/format/header.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "tools/ferry/inspect_budget.h"

namespace ferry::tool {

using detail::catalog;
using detail::type_entry;
using detail::type_kind;
using detail::type_part;

/// A member of a described type. `holder` is null for the root, which is no member.
struct member_name {
  const type_entry* holder = nullptr;
  const type_part* member = nullptr;

  auto operator<=>(const member_name&) const = default;
};

/// A pointer, container or choice, somewhere inside a type.
struct slot {
  const type_entry* type;
  std::uint64_t offset;
  std::string path;   ///< From the start of the type: ".kids[1]".
  member_name owner;  ///< The innermost member that it is or lies in, if there is one.
};

/// What a slot leads to. A block's elements lie inside the arena, and their slots' blocks follow
/// it.
struct block {
  const slot* from = nullptr;  ///< Null for the root.
  std::uint32_t type = 0;      ///< Of its elements.
  std::uint32_t parent = 0;
  std::uint32_t children = 0;  ///< The block of its first element's first slot.
  std::uint32_t original = 0;  ///< The first block with this memory: itself, or an earlier one.
  std::uint64_t element = 0;   ///< If that is an array and this is a pointer, which element.
  std::uint64_t offset = 0;
  std::uint64_t count = 0;  ///< For a cursor, its index.
  std::uint64_t bytes = 0;  ///< Spare capacity included.
  bool null = false;
  bool shared = false;  ///< It is the original of another.
};

/// A saved file, read without its source code. Throws ferry::error unless the file is sound.
class saved_file {
 public:
  explicit saved_file(std::span<const std::byte> bytes);
  saved_file(const saved_file&) = delete;
  saved_file& operator=(const saved_file&) = delete;

  /// How many slots lie inside a type.
  std::uint64_t slots_in(std::uint32_t type) const { return slot_counts_[type]; }

  std::uint64_t size;
  mutable tool::budget budget;
  catalog types;
  std::span<const std::byte> arena;
  detail::header header;
  std::vector<block> blocks;

 private:
  void count_slots();
  const std::vector<slot>& slots_of(std::uint32_t type);
  void list_slots(std::uint32_t type, const slot& place, std::vector<slot>& found) const;
  void read_children(std::uint32_t parent);
  void read_block(std::uint32_t parent, const slot& from, std::uint64_t slot_offset);
  void pick_element(block& next, std::uint64_t offset) const;
  void place(block& next, std::uint64_t capacity) const;

  std::span<const std::byte> outline_;  ///< What is left to read.
  std::vector<std::uint64_t> slot_counts_;
  std::map<std::uint32_t, std::vector<slot>> slots_;
  std::map<std::tuple<std::uint64_t, std::uint64_t, std::uint32_t>, std::uint32_t> large_blocks_;
};

/// A shared block of up to this many bytes, with no slots, is shown in full wherever it is reached.
inline constexpr std::uint64_t small_block = 256;

}  // namespace ferry::tool
