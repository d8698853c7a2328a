#pragma once

#include <ferry/base/slab_cutter.h>
#include <ferry/layout/layout.h>
#include <ferry/layout/scope.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <typeinfo>

namespace ferry::detail {

/// How the host holds a slot's target.
enum class storage : std::uint8_t {
  raw,
  span,
  weak,
  shared,
  unique,
  sequence,  ///< A contiguous container.
  gathered,  ///< Any other container. Its block is an array of `node` slots, or of values.
  node,      ///< An element of a gathered container: a pointer on the host, inline in an arena.
  choice,    ///< An optional or a variant, inline on both sides.
  when,      ///< A member of a union, likewise.
};

/// Where a slot leads.
struct extent {
  const std::byte* address = nullptr;
  std::uint64_t count = 0;
  std::uint64_t capacity = 0;
  std::uint64_t alignment = 1;
  const detail::site* site = nullptr;  ///< The alternative in use.
  bool growable = false;
  bool null = false;  ///< A null pointer, other than that of an array with no elements.
};

/// A rule's numbers for one object, free of overflow.
struct rule_result {
  std::int64_t count = 0;
  std::int64_t capacity = 0;
  std::int64_t choice = 0;
  std::int64_t alignment = 1;
  const std::byte* array = nullptr;
  bool has_capacity = false;
  bool or_null = false;
};

/// A rule's numbers for many objects. The pointers move on as they are filled.
struct rule_results {
  std::uint64_t* counts;
  std::uint64_t* capacities;        ///< Only of those that have one.
  rule_result* last = nullptr;      ///< If not null, it gets all the last one's numbers.
  std::uint64_t any_alignment = 0;  ///< The bits that some alignment has,
  std::uint64_t every_alignment = ~std::uint64_t{0};  ///< and those that all have.
  bool all_may_be_null = true;
};

/// What a host pointer or container says of itself.
struct contents {
  const void* address = nullptr;
  std::uint64_t count = 0;
  std::uint64_t room = 0;  ///< A container can be this long without allocating.
  std::size_t choice = 0;
  const std::type_info* unlisted = nullptr;
};

/// A container that read-back has made ready for new contents, and can still put back.
class change {
 public:
  change() = default;
  change(const change&) = delete;
  change& operator=(const change&) = delete;
  virtual ~change() = default;

  virtual void undo() noexcept = 0;

  /// Called once the new contents are written.
  virtual void commit() noexcept {}

  /// For a map, whose entries are out of it until the commit: makes those that it lacks, and gives
  /// the addresses of all. It gives null if it cannot make any.
  virtual const void* const* fill(unsigned /*threads*/) { return nullptr; }
};

/// Owns a change, but not its memory.
struct end_change {
  void operator()(change* ended) const { ended->~change(); }
};
using change_ptr = std::unique_ptr<change, end_change>;

/// The `prepare` operation of a `Member`.
template <class Change, class Member>
change_ptr make_change(void* member, std::uint64_t count, slab_cutter& memory) {
  return change_ptr(::new (memory.take(sizeof(Change), alignof(Change)))
                        Change(*static_cast<Member*>(member), count));
}

/// All that the engine does to a host member. What a type cannot do is null.
struct host_operations {
  contents (*get)(const void* member) = nullptr;

  /// `get` for the member at `offset` in many elements. A pointer has no `counts`, and a choice
  /// gives the tags that an arena would have.
  void (*get_column)(const strided& elements, std::uint64_t offset, const std::byte** addresses,
                     std::uint64_t* counts) = nullptr;

  /// Writes the address of each element, in arena order, or else its value. Only
  /// values are scattered.
  void (*gather)(const void* member, void* out, unsigned threads) = nullptr;
  void (*scatter)(void* member, const void* values) = nullptr;

  /// Gives a container at least `count` elements, or a choice the alternative and count given.
  change_ptr (*prepare)(void* member, std::uint64_t count, slab_cutter& memory) = nullptr;
  void (*resize)(void* member, std::uint64_t count) = nullptr;

  /// Points a pointer or span elsewhere. A unique_ptr lets go of its target without deleting it.
  void (*set)(void* member, void* target, std::uint64_t count,
              const std::shared_ptr<void>& owner) = nullptr;
  std::shared_ptr<void> (*share)(const void* member) = nullptr;
  void* (*make)(std::uint64_t count) = nullptr;
  void (*destroy)(void* target) = nullptr;
  std::shared_ptr<void> (*make_shared)(std::uint64_t count) = nullptr;

  /// Whether the keys of a flat map's entries are in order.
  bool (*sorted)(const void* entries, std::uint64_t count) = nullptr;
};

template <contents (*Get)(const void*), bool Counts>
void get_column(const strided& elements, std::uint64_t offset, const std::byte** addresses,
                [[maybe_unused]] std::uint64_t* counts) {
  elements.each([&](const frame& next) FERRY_INLINE_LAMBDA {
    const contents found = Get(next.element + offset);
    *addresses = static_cast<const std::byte*>(found.address);
    if constexpr (Counts) {
      // An empty container may have no buffer, but its link is never null.
      if (found.count == 0) *addresses = next.element + offset;
      *counts++ = found.count;
    }
    ++addresses;
  });
}

/// One kind of slot: its storage, its rule and its target. A slot with alternatives, such as a
/// variant, has a site for each, side by side, and names the first.
struct site {
  /// Set by `root_type`, from `find_target`. Types may be recursive, so it cannot be known sooner.
  mutable const layout* target = nullptr;
  void (*evaluate)(scope&, const strided&, const slot&, rule_results&) = nullptr;
  std::uint16_t id = 0;
  detail::storage storage = detail::storage::raw;
  detail::shape shape = detail::shape::unstated;
  direction travels = both_ways;
  std::uint8_t names = 0;  ///< What its rule reads, as `rule_name` bits.
  std::uint8_t alternatives = 1;
  std::uint8_t choice = 0;
  bool rule_varies = false;          ///< Its rule may differ from one object to the next.
  bool reads_index = false;          ///< Its rule is a function of its element's index.
  bool is_plain = false;             ///< It comes to one address and one count, of one type.
  bool starts_with_address = false;  ///< A pointer whose first word, on the host, is its target.
  bool read_only = false;            ///< The target is const.
  bool terminated = false;           ///< In an arena, a zero element follows the last.
  bool is_compact = false;           ///< In an arena, its link and size share a word.
  bool polymorphic = false;          ///< In an arena, the target's type follows the link.
  bool keyed = false;                ///< A map or a set.
  bool has_values = false;           ///< A map.
  bool optional = false;             ///< A choice whose tag means present or absent.
  bool fixed_size = false;           ///< A span with a static extent.
  bool is_void = false;              ///< The alternative of a `void*` that stands for no target.
  bool pinned = false;  ///< A unique_ptr whose deleter has state, and so cannot be re-pointed.
  bool moves_to_shrink = false;  ///< A user's container, whose `resize` may always move it.
  bool copies_to_grow = false;   ///< A vector whose elements cannot be moved, only copied.
  std::uint32_t payload = 0;     ///< Where a choice's value starts, in an arena.

  /// A site for the same gathered container that copies its values, and so needs no record for
  /// each. It serves if they are dense, and nothing can point at them.
  const site* by_value = nullptr;
  const layout& (*find_target)() = nullptr;
  host_operations host = {};

  /// Whether the target lies inside the slot, in an arena.
  bool nested() const { return storage >= storage::node; }

  /// Whether a size or a tag follows its link, in an arena.
  bool has_second_word() const { return (shape == shape::unstated && !is_compact) || polymorphic; }

  /// Whether it is null when it leads to nothing. An array is then merely empty.
  bool is_nullable() const { return shape == shape::one || shape == shape::c_string; }

  /// Whether a rule may give it a capacity.
  bool may_grow() const {
    return shape == shape::array || (storage != storage::span && shape == shape::unstated &&
                                     !terminated && !keyed && !is_compact);
  }

  /// Whether it may lead into an array that another member has, and owns nothing.
  bool may_be_pooled() const { return is_plain && storage <= storage::span; }

  /// Whether others may lead to the target too.
  bool borrows() const { return storage <= storage::shared; }
};

/// Every site, by id.
extern const site* all_sites[];

/// Numbers the sites of one slot, and keeps them until the process ends. Returns the first.
const site& enrol(std::span<const site> alternatives);

}  // namespace ferry::detail
