#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace ferry::detail {

struct wire_layout;

/// The most alignment that a generated struct's accessors assume. It is what the widest load needs
/// and what `new` gives, so a buffer on the heap can be read whatever its schema's `force_align`.
inline constexpr std::size_t widest_load = 16;

/// The layout of a generated table or union. Fields hold this function's address, not its result,
/// so that tables may refer to themselves and to tables that are defined later.
template <class T>
const wire_layout& layout_of() {
  return ferry_layout(static_cast<const T*>(nullptr));
}

/// What the verifier must know of a table's field or a union's member. Generated code spells one
/// as a chain: `wire_field("monsters", 26).table<Monster>().vector().required()`.
struct wire_field {
  enum class kinds : std::uint8_t { scalar, structure, string, table, one_of };

  const char* name;
  std::uint64_t id;  ///< A field's slot, or a member's tag.
  kinds kind = kinds::scalar;
  std::uint8_t offset_size = 4;
  std::uint8_t length_size = 0;  ///< Nonzero for a vector.
  bool is_required = false;
  std::uint32_t size = 0;  ///< Of a scalar, a struct, or a union's tag.
  std::uint32_t alignment = 0;
  const wire_layout& (*target)() = nullptr;  ///< Of a table, a union, or a nested buffer's root.

  constexpr wire_field(const char* field_name, std::uint64_t slot_or_tag)
      : name(field_name), id(slot_or_tag) {}

  constexpr wire_field scalar(std::uint32_t bytes) {
    size = alignment = bytes;
    return *this;
  }
  constexpr wire_field structure(std::uint32_t bytes, std::uint32_t aligned_to) {
    kind = kinds::structure;
    size = bytes;
    alignment = aligned_to;
    return *this;
  }
  constexpr wire_field string() {
    kind = kinds::string;
    return *this;
  }
  template <class Table>
  constexpr wire_field table() {
    kind = kinds::table;
    target = &layout_of<Table>;
    return *this;
  }
  template <class Union>
  constexpr wire_field one_of() {
    kind = kinds::one_of;
    size = sizeof(Union);
    target = &layout_of<Union>;
    return *this;
  }
  template <class Root>
  constexpr wire_field nested() {
    target = &layout_of<Root>;
    return *this;
  }
  constexpr wire_field vector(std::uint8_t length_bytes = 4) {
    length_size = length_bytes;
    return *this;
  }
  constexpr wire_field offset64() {
    offset_size = 8;
    return *this;
  }
  constexpr wire_field required() {
    is_required = true;
    return *this;
  }

  /// Whether the value's own bytes lie in a table or vector, rather than an offset to them.
  constexpr bool is_inline() const { return kind == kinds::scalar || kind == kinds::structure; }
};

/// A table and its fields in order of slot, or a union and its members in order of tag.
struct wire_layout {
  const char* name;
  std::span<const wire_field> fields;
  std::size_t alignment;  ///< The largest that the schema or one of its includes asks for.
};

/// Generated code overloads this for a root type that has a file identifier.
inline const char* ferry_identifier(const void* /*root*/) { return nullptr; }

/// All that the untyped code needs of a buffer's root type.
struct wire_schema {
  const wire_layout* root;
  const char* identifier;  ///< Four bytes, or null.
};

template <class Root>
wire_schema schema_of() {
  return {&layout_of<Root>(), ferry_identifier(static_cast<const Root*>(nullptr))};
}

}  // namespace ferry::detail
