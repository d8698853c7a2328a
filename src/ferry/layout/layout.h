#pragma once

#include <ferry/describe/rules.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

// A type's two shapes, on the host and in an arena, as data. The engine interprets layouts, so it
// is compiled once and not once per type.

namespace ferry::detail {

struct site;

/// Indexes the two geometries of a type.
enum geometry : std::uint8_t { host_geometry, flat_geometry };

/// An offset or a size in each geometry.
using measure = std::array<std::uint64_t, 2>;

constexpr measure operator+(measure a, measure b) { return {a[0] + b[0], a[1] + b[1]}; }

/// Bytes that are copied as they are.
struct run {
  measure offset;
  std::uint64_t size;
  direction travels;
};

/// A member that leads to a block of its own: a pointer, a container or an alternative.
struct slot {
  /// In `self` or `parent`: that object is not in this layout, but holds or points at it.
  static constexpr measure outside = {~std::uint64_t{0}, ~std::uint64_t{0}};

  const detail::site* site = nullptr;
  measure offset = {};
  measure self = outside;
  measure parent = outside;
  direction travels = both_ways;
  bool frozen = false;  ///< A const member. Read-back leaves it alone, but not what it points at.
  std::array<std::uint32_t, 4> indexes = {};  ///< In the fixed-size arrays around it.
  std::string name;                           ///< As it reads in a member path: ".kids[1]".
};

struct layout;

/// A member, a base class or, with a count, the elements of a fixed-size array.
struct field {
  std::string name;
  std::string rule;
  const layout* type;
  measure offset;
  std::uint64_t count = 1;
};

/// What a layout is made of, for those who show or compare types.
enum class form : std::uint8_t { scalar, bytes, opaque, skipped, fields, elements, slot };

struct layout {
  measure size = {};
  measure alignment = {};
  std::vector<run> runs;
  std::vector<slot> slots;
  std::vector<run> bools;
  std::array<std::vector<run>, 2> blanks;  ///< What neither a sent run nor a link covers.

  /// Of one object, in the time that one byte of a large array takes.
  std::uint64_t copy_cost = 0;
  bool dense = false;            ///< One run covers all of it, both ways, in equal geometries.
  bool pointer_free = false;     ///< It has no slots, and its geometries are equal.
  bool gaps_are_padding = true;  ///< It is pointer-free, and all else in it travels both ways.
  bool has_opaque = false;
  bool may_share_state = false;  ///< As in `outline`, for it or any member.
  bool has_nested = false;       ///< A slot's target lies inside it, in an arena.

  const void* identity = nullptr;  ///< The same for every layout of one host type.
  detail::form form = detail::form::fields;
  std::string name;
  std::vector<field> fields;

  /// Whether a rule in or below it reads the object that holds it. Set by `classify`.
  mutable bool contextual = false;

  /// Whether it is small and has a few slots, and each leads to a plain array or is a cursor into
  /// one of those. Set by `classify`.
  mutable bool ends_in_leaves = false;

  /// If so, a bit for each cursor.
  mutable std::uint16_t cursor_slots = 0;

  /// Like `ends_in_leaves`, but with pointers or spans to other types, and no cursors. Set by
  /// `classify`.
  mutable bool may_end_in_pools = false;

  /// Whether a slot leads to a plain array that has bools. Set by `classify`.
  mutable bool has_bools_in_leaves = false;

  /// Whether its one slot points at one object that ends in leaves. Set by `classify`.
  mutable bool points_at_leaves = false;

  /// Whether it is small and has a few slots, and each points at one more like it. Set by
  /// `classify`.
  mutable bool is_node = false;

  /// Whether it has a few slots, and each is a *link*, a pointer to one object that a walk must
  /// look at, or leads to nothing of that kind. Set by `classify`.
  mutable bool may_be_chained = false;

  /// If so, a bit for each link.
  mutable std::uint16_t link_slots = 0;

  /// Whether links lead from it to another like it. Set by `classify`.
  mutable bool is_in_chains = false;
};

inline constexpr std::size_t most_leaf_slots = 16;
inline constexpr std::uint64_t most_leaf_alignment = 32;
inline constexpr std::uint64_t largest_leaf_holder = 1024;

/// Whether a slot, whose target is known by now, leads to a plain array: one that is pointer-free.
bool leads_to_leaf(const slot& member);

/// What a layout's builder knows of a type before it looks inside.
struct outline {
  const void* identity;
  measure size;
  measure alignment;
  /// Two threads may not make, resize or destroy two of them at once.
  bool may_share_state = false;
  /// Its description, if it has one, would not compile with a member left out.
  bool is_listed_in_full = false;
};

/// Builds layouts from the inside out. They live until the process ends.
class layout_builder {
 public:
  layout_builder(const outline& outline, form form, std::string name);

  /// Makes the whole type one run.
  layout_builder& all_bytes();
  layout_builder& all_bools();

  /// Makes the whole type one slot.
  layout_builder& one_slot(const site& site);

  /// Adds a member of a described type, which is the `self` of the member's rule.
  layout_builder& member(const field& member, direction travels, bool is_const);

  /// Adds a base class, or a part of a pair, a tuple or an undescribed aggregate.
  layout_builder& part(const field& part, bool is_const = false);

  /// Adds the elements of a fixed-size array that lies inside `level` others.
  layout_builder& elements(const layout& element, std::uint64_t count, std::size_t level);

  /// For a type whose description need not list all its members.
  layout_builder& may_have_more();

  const layout& finish();

 private:
  void add(const layout& inner, measure offset, const std::string& name, direction travels,
           bool is_const);

  layout layout_;
};

/// The name of a scalar type in fingerprints and listings: "i32", "f64".
std::string scalar_name(char family, std::size_t bytes);

}  // namespace ferry::detail
