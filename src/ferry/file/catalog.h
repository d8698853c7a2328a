#pragma once

#include <ferry/layout/root_type.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

// The types of an arena as plain data, for readers that do not have its source code. A file holds
// its catalog as an arena, so these names and values are part of the format.

namespace ferry::detail {

enum class type_kind : std::uint8_t {
  number,
  bytes,
  structure,  ///< A described type.
  group,      ///< A pair, a tuple or an undescribed aggregate.
  array,
  // The rest are slots: what they lead to is a block of its own.
  choice,  ///< An optional, a variant or a member of a union. Its block lies inside it.
  container,
  pointer,
  array_pointer,
  text_pointer,
  cursor,
  compact_container,
};

/// A member or base class, the element of an array, or one of the types that a slot may lead to.
struct type_part {
  std::string name;
  std::string rule;
  std::uint32_t type = 0;  ///< An index in `catalog::types`. Below its holder's, except in a slot.
  std::uint64_t offset = 0;
};

struct type_entry {
  std::string name;
  type_kind kind = type_kind::bytes;
  bool read_only = false;  ///< A slot's target is const.
  std::uint64_t size = 0;
  std::uint64_t count = 1;  ///< The length of an array.
  std::vector<type_part> parts;

  bool is_slot() const { return kind >= type_kind::choice; }
  bool has_members() const { return kind == type_kind::structure || kind == type_kind::group; }
};

struct catalog {
  std::vector<type_entry> types;
  std::uint32_t root = 0;
  std::optional<std::uint32_t> context;

  const type_entry& operator[](std::uint32_t index) const { return types[index]; }

  /// A type much as C++ writes it: "vector<f32[3]>". A very long one is abridged.
  std::string spell(std::uint32_t type) const;

  /// A member's name, or the name of a base class.
  const std::string& name_of(const type_part& member) const {
    return member.name.empty() ? types[member.type].name : member.name;
  }
};

catalog catalog_of(const root_type& type);

std::vector<std::byte> pack_catalog(const catalog& types);

/// Throws unless every index is good, every part lies inside its holder, nesting is shallow enough
/// to recurse through, and no text has a control character.
catalog unpack_catalog(std::span<const std::byte> bytes);

}  // namespace ferry::detail
