#pragma once

#include <ferry/base/load.h>
#include <ferry/format/header.h>
#include <ferry/layout/layout_of.h>
#include <ferry/verify/header.h>
#include <ferry/verify/lazy_scope.h>
#include <ferry/verify/slot_target.h>
#include <ferry/verify/strata.h>
#include <ferry/walk/bools.h>
#include <ferry/walk/groups.h>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <type_traits>
#include <utility>

namespace ferry::detail {

/// Shows that an arena is sound, without the fixed costs of a walk, if it is shallow and shares
/// nothing. It can err only towards doubt: the walk decides the rest, and names every fault.
///
/// It is compiled for each type that is opened, so that offsets and rules are inlined. Every slot
/// must be plain.
class glance {
 public:
  FERRY_INLINE explicit glance(const side& arena) : scope_(arena) {}

  template <class T, class Environment>
  FERRY_INLINE bool run(const layout& type, std::uint64_t root) {
    constexpr place top{0, block::flow};
    return array<T, no_source, Environment, top>({at(root), 1}, type, {}, 0) &&
           strata_.lie_within(at(arena().first_block), at(arena().arena.size()));
  }

 private:
  /// Of a block with links or bools. For a larger one, a walk's threads are as quick.
  static constexpr std::uint64_t most_bytes = 256 << 10;

  /// Of a struct that the root leads to. Inlining all would multiply the code of recursive types.
  static constexpr std::size_t largest_inlined = 128;

  /// A modest block that starts below this address cannot wrap round.
  static constexpr std::uintptr_t sign_bit = std::uintptr_t{1} << 63;

  /// The depth given to all that is not inlined, so that it is compiled once for each type.
  static constexpr unsigned deep = 2;

  /// How far a block is from the root while that is known at compile time, and which ways it
  /// travels.
  struct place {
    unsigned depth;
    unsigned flow;

    constexpr place limited(direction travels, bool is_const) const {
      return {depth, flow & (travels | (is_const ? 0U : block::writable))};
    }
  };

  FERRY_INLINE const side& arena() const { return scope_.arena(); }
  FERRY_INLINE std::uintptr_t at(std::uint64_t offset) const {
    return reinterpret_cast<std::uintptr_t>(arena().arena.data()) + offset;
  }

  /// A modest count of `T`s that `from` leads to, and all that they lead to.
  template <class T, class Source, class Environment, place Place, bool IsText = false>
  FERRY_INLINE bool array(slot_target found, [[maybe_unused]] const layout& type,
                          [[maybe_unused]] position from, unsigned level) {
    using flat = flat_with<T, typename Source::rule>;
    constexpr bool is_plain = holds_no_pointer<T>();
    const std::uint64_t low_bits = (found.alignment - 1) | (alignof(flat) - 1);
    const std::uintptr_t end = found.address + (found.count + (IsText ? 1 : 0)) * sizeof(flat);
    if ((found.address & (low_bits | sign_bit)) != 0 ||
        low_bits >= largest(alignof(header), arena().alignment) ||
        !strata_.add(group_of(Place.flow, is_plain), level, found.address, end)) {
      return false;
    }
    const bool has_bools = may_hold_bool<T>() && !type.bools.empty();
    if (is_plain && !IsText && !has_bools) return true;

    if (found.address < at(0) || end > at(arena().arena.size())) return false;
    const frame first{reinterpret_cast<const std::byte*>(found.address),
                      &type,
                      0,
                      frame::no_record,
                      from.in,
                      from.at};
    if constexpr (IsText) {
      return load<flat>(first.element + found.count * sizeof(flat)) == flat{};
    } else if (found.count > largest(std::size_t{1}, most_bytes / sizeof(flat)) ||
               (has_bools && first_bad_bool(type, flat_geometry, first.element, 0, found.count) !=
                                 found.count)) {
      return false;
    } else if constexpr (Place.depth == 0 ||
                         (Place.depth == 1 && sizeof(flat) <= largest_inlined)) {
      return elements<T, Source, Environment, Place>(first, end, level);
    } else {
      return elements_apart<T, Source, Environment, place{deep, Place.flow}>(first, end, level);
    }
  }

  template <class T, class Source, class Environment, place Place>
  bool elements_apart(const frame& first, std::uintptr_t end, unsigned level) {
    return elements<T, Source, Environment, Place>(first, end, level);
  }

  template <class T, class Source, class Environment, place Place>
  FERRY_INLINE bool elements(frame in, std::uintptr_t end, unsigned level) {
    do {
      const slot* next = in.type->slots.data();
      if (!slots<T, Source, Environment, Place>({&in, next, level, 0, 0})) return false;
      ++in.index;
      in.element += sizeof(flat_with<T, typename Source::rule>);
    } while (reinterpret_cast<std::uintptr_t>(in.element) != end);
    return true;
  }

  /// Something inside an element.
  struct part {
    const frame* in;
    const slot*& next;  ///< The first slot that has not been seen.
    unsigned level;
    std::uint64_t offset;
    std::uint64_t self;  ///< The offset of the described object that it is a member of.

    FERRY_INLINE part operator+(std::uint64_t bytes) const {
      return {in, next, level, offset + bytes, self};
    }
  };

  /// The slots of a `T`, in the order that `reflect` gives them.
  template <class Member, class Source, class Environment, place Place>
  FERRY_INLINE bool slots([[maybe_unused]] part whole) {
    using T = std::remove_cv_t<Member>;  // NOLINT(readability-identifier-naming): as elsewhere
    using rule = typename Source::rule;
    [[maybe_unused]] constexpr place here = Place.limited(rule::travels, std::is_const_v<Member>);
    // NOLINTNEXTLINE(bugprone-branch-clone): such a rule must be tested before the type.
    if constexpr (rule::kind == shape::skip || rule::kind == shape::opaque) {
      return true;
    } else if constexpr (rule::kind == shape::when ||
                         kind_is<T, kind::optional, kind::variant, kind::map>) {
      return false;
    } else if constexpr (kind_is<T, kind::described>) {
      return members<T, Environment, here>(
          {whole.in, whole.next, whole.level, whole.offset, whole.offset}, bases_of<T>{},
          entries_of<T>{}, indexes_of(entries_of<T>{}));
    } else if constexpr (kind_is<T, kind::pair, kind::tuple>) {
      return parts<flat_with<T, rule>, source_below<T, Source, step::same_place>, Environment,
                   here>(whole, held<T>{}, indexes_of(held<T>{}));
    } else if constexpr (kind_is<T, kind::c_array, kind::std_array>) {
      using below = source_below<T, Source, step::fixed_array>;
      constexpr std::uint64_t size = sizeof(flat_with<held<T>, typename below::rule>);
      std::size_t i = 0;
      while (i != traits<T>::size && slots<held<T>, below, Environment, here>(whole + i * size))
        ++i;
      return i == traits<T>::size;
    } else if constexpr (plain_slot<T>) {
      return follow<T, Source, Environment, here>({{whole.in, whole.next++}, whole.self},
                                                  whole.offset, whole.level + 1);
    } else {
      return true;
    }
  }

  template <class T, class Environment, place Place, class... Bases, class... Entries,
            std::size_t... Index>
  FERRY_INLINE bool members([[maybe_unused]] part self, type_list<Bases...>, type_list<Entries...>,
                            std::index_sequence<Index...>) {
    using inside [[maybe_unused]] = typename Environment::template held_by<T>;
    return (slots<Bases, no_source, Environment, Place>(self +
                                                        base_offset<T, Bases>()[flat_geometry]) &&
            ...) &&
           (slots<member_type<Entries>, source_of<T, Entries, Environment>, inside, Place>(
                self + member_offset<T>(Index)[flat_geometry]) &&
            ...);
  }

  template <class Flat, class Source, class Environment, place Place, class... Parts,
            std::size_t... Index>
  FERRY_INLINE bool parts([[maybe_unused]] part tuple, type_list<Parts...>,
                          std::index_sequence<Index...>) {
    return (slots<Parts, Source, Environment, Place>(tuple + part_offset<Index, Flat>()) && ...);
  }

  /// A pointer or container of type `T`.
  template <class T, class Source, class Environment, place Place>
  FERRY_INLINE bool follow(known_position member, std::uint64_t offset, unsigned level) {
    using item = std::remove_cv_t<held<T>>;
    constexpr bool is_text = kind_is<T, kind::string>;
    const slot_target found = read_target<T, Source>(scope_, member, member.in->element + offset);
    if (found.count - 1 >= small_count) [[unlikely]]
      return found.count == 0 && (!is_text || found.address == at(empty_target));
    if constexpr (std::is_void_v<item> || has_derived_list<item>) {
      return false;
    } else {
      // Constness is shallow: it passes into a container, and not through a pointer.
      constexpr unsigned inherited =
          kind_is<T, kind::string, kind::sequence> ? Place.flow : Place.flow | block::writable;
      constexpr place below =
          place{Place.depth + 1, inherited}.limited(both_ways, std::is_const_v<held<T>>);
      return level != strata::levels &&
             array<item, source_below<T, Source, step::block>, Environment, below, is_text>(
                 found, *member.at->site->target, member, level);
    }
  }

  lazy_scope scope_;
  strata strata_;
};

/// Whether a glance is enough for an arena whose root is a `T`.
template <class T, class Context>
FERRY_INLINE bool is_sound_at_a_glance([[maybe_unused]] const headed_arena& arena) {
#ifdef __CUDA_ARCH__
  __builtin_unreachable();  // Spares the device pass from instantiating what only the host runs.
#else
  using top = environment<void, T, Context>;
  try {
    return arena.type->has_only_plain_slots &&
           glance(arena.side()).run<std::remove_cv_t<T>, top>(arena.type->type(), arena.root);
  } catch (const std::exception&) {
    return false;
  }
#endif
}

}  // namespace ferry::detail
