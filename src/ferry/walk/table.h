#pragma once

#include <ferry/base/memory.h>
#include <ferry/base/slabs.h>
#include <ferry/format/config.h>
#include <ferry/format/encoding.h>
#include <ferry/layout/root_type.h>
#include <ferry/layout/site.h>
#include <ferry/walk/node_graph.h>
#include <ferry/walk/sheet.h>
#include <ferry/walk/texts.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace ferry::detail {

/// What a slot turned out to lead to.
enum class state : std::uint8_t {
  null,
  empty,      ///< No elements and no capacity. The address is never used.
  duplicate,  ///< The same as an earlier record, and not walked again.
  pooled,     ///< Some elements of another record, and likewise: see pools.h.
  placed,     ///< A block of its own.
  nested,     ///< Lies inside its slot, in an arena.
  alias,      ///< Lies inside another record's block.
};

/// One slot of one object, and the block that it leads to.
struct block {
  // The two low bits of `flags` are a `direction`, which the blocks below this one inherit.
  static constexpr std::uint8_t writable = 4;  ///< Some path to it is not const.
  static constexpr std::uint8_t growable = 8;  ///< Kernels may raise its count.
  static constexpr std::uint8_t embedded =
      16;  ///< It lies inside its holder, as a short string does.
  static constexpr std::uint8_t contested = 32;  ///< Other records lead to the same memory.
  static constexpr std::uint8_t region =
      64;  ///< Covers blocks that overlap in part. It has no slot.
  static constexpr std::uint8_t ends_in_pools = 128;  ///< Its slots go in sheets for that reason.
  static constexpr std::uint8_t flow = both_ways | writable;
  static constexpr std::uint32_t none = ~std::uint32_t{0};

  const std::byte* address;
  std::uint64_t count;
  /// In the arena. On the host, a pooled block's is in its pool, and so is an alias's in its leader
  /// until placement.
  std::uint64_t offset : 47;
  std::uint64_t gap : 13;  ///< Padding before it. Until placement, its offset modulo alignment.
  std::uint64_t alignment_log : 4;
  std::uint32_t link;    ///< Its first child or, if it is a duplicate or pooled, that other record.
  std::uint32_t parent;  ///< For a region, the first record that it covers.
  std::uint32_t spare;   ///< Capacity beyond the count.
  std::uint16_t site_id;
  detail::state state;
  std::uint8_t flags;

  const detail::site& site() const { return *all_sites[site_id]; }
  const layout& type() const { return *site().target; }
  std::uint64_t capacity() const { return count + spare; }
  std::uint64_t alignment() const { return std::uint64_t{1} << alignment_log; }
  bool has(std::uint8_t all) const { return (flags & all) == all; }
  bool comes_back() const { return comes_back(flags); }
  static constexpr bool comes_back(std::uint8_t flow) {
    return (~flow & (returns | writable)) == 0;
  }

  /// Whether its slots have records.
  bool walked() const { return state >= state::placed; }
};
static_assert(sizeof(block) == 40);

/// An object that a walk starts from.
struct root {
  const root_type* type;
  const void* address;
  std::uint64_t count = 1;
  bool read_only = false;  ///< Read-back leaves it, and all that only it leads to, alone.
  bool is_view = false;    ///< A span or pointer, which may be a temporary.
  bool is_run = false;     ///< Each element is an item of a batch: see item_runs.h.
  std::uint32_t item = 0;  ///< In a batch, how many items come before it.
};

/// Which memory a walk reads: host objects, or an arena.
struct side {
  enum kind : std::uint8_t { host, flat, native };

  detail::geometry geometry() const { return what == flat ? flat_geometry : host_geometry; }

  /// An address below the arena gives a huge offset.
  FERRY_INLINE std::uint64_t offset_of(const std::byte* address) const {
    return reinterpret_cast<std::uintptr_t>(address) -
           reinterpret_cast<std::uintptr_t>(arena.data());
  }

  /// Whether a block lies in the arena, at an address whose `low_bits` are zero.
  FERRY_INLINE bool has_block(std::uint64_t offset, std::uint64_t bytes,
                              std::uint64_t low_bits) const {
    return offset >= first_block && offset <= arena.size() && bytes <= arena.size() - offset &&
           ((offset | alignment) & low_bits) == 0;
  }

  kind what = host;
  const std::byte* context = nullptr;
  std::span<const std::byte> arena = {};
  std::uint64_t first_block = 0;      ///< Links may not lead below this offset.
  std::uintptr_t device_address = 0;  ///< Where a native arena's pointers take it to be.
  std::uint64_t alignment =
      max_alignment;  ///< What the arena's address is known to be a multiple of.
};

/// Where a record's slot is.
struct origin {
  std::uint32_t parent;
  std::uint64_t element;
  const slot* at;
};

struct alias {
  std::uint32_t record;
  std::uint32_t leader;
};

/// Chunks of `length` records: what all those before each cost, and lastly the total.
struct weighed_chunks {
  std::uint32_t length = 0;
  std::vector<std::uint64_t> starts;
};

/// The record of a slot that leads to nothing, but for its address and parent.
FERRY_INLINE block model_record(const site& how, geometry in, std::uint8_t flags) {
  const std::uint64_t alignment_log = std::countr_zero(how.target->alignment[in]);
  return {nullptr, 0, 0, 0,      alignment_log & 15,
          0,       0, 0, how.id, how.is_nullable() ? state::null : state::empty,
          flags};
}

/// Everything that some roots lead to, in breadth-first order but with sheets and nodes last. The
/// roots come first. Every slot has exactly one record, so the child for a slot is at
/// `link + element * slots + slot`.
class table {
 public:
  raw_vector<block> records;
  raw_vector<leaf> leaves;  ///< If any, they stand for the sheets' records, from `size()` on.
  raw_vector<long_leaf> long_leaves;  ///< Beside `leaves`, and set only for those that are long.
  std::vector<sheet> sheets;
  std::unique_ptr<node_graph> nodes;  ///< If any, it stands for the records from `nodes_begin` on.
  std::uint64_t brief_bytes = 0;      ///< What leaves, their rows and nodes take up in the arena.
  weighed_chunks upload_costs;        ///< Placement leaves these for the write, if it can.
  raw_vector<alias> aliases;
  std::vector<wave> waves;
  slabs gathered;  ///< Holds the blocks of gathered containers.
  detail::side side;
  mutable text_lengths texts;  ///< Used only in the walk of an arena.
  geometry arena_geometry = flat_geometry;
  std::uint32_t roots = 0;
  std::uint32_t nodes_begin = 0;  ///< The first slot of a node, or 0. They follow the sheets.
  std::uint32_t childless = 0;    ///< No record from this one on has children.
  unsigned threads = 1;
  bool uniform_flow = true;      ///< No block is const or limited to one direction.
  bool copies_values = false;    ///< Sites that have one give way to their `by_value`.
  bool rewinds_cursors = false;  ///< In an arena, one into an empty array may be anywhere.
  bool aliases_have_slots = false;
  bool is_shared = false;  ///< It has duplicates or aliases.

  block& operator[](std::size_t index) const { return records[index]; }
  std::uint32_t size() const { return static_cast<std::uint32_t>(records.size()); }

  /// Whether some slots have no records.
  bool is_brief() const { return !leaves.empty() || nodes; }

  /// Whether a block's slots are among those. Its elements are then left to its sheets or graph.
  bool has_brief_slots(const block& record) const { return record.link >= size(); }

  /// How many records it would have if every slot had one.
  std::uint64_t full_size() const { return size() + leaves.size() + (nodes ? nodes->slots() : 0); }

  /// The count and spare capacity of a leaf, whether or not it is long.
  FERRY_INLINE long_leaf sizes_of_leaf(std::size_t index) const {
    const auto count = static_cast<std::uint32_t>(leaves[index].count());
    if (count == leaf::is_long) [[unlikely]]
      return long_leaves[index];
    return {count, 0};
  }

  /// The record that stands for `index`, which is itself unless it is a duplicate.
  std::uint32_t original(std::uint32_t index) const {
    while (records[index].state == state::duplicate) index = records[index].link;
    return index;
  }

  /// What a record's block is known by: its address or, if it was gathered, its container's.
  const std::byte* identity_of(const block& record) const {
    if (record.site().storage != storage::gathered || side.what != side::host)
      return record.address;
    return *(reinterpret_cast<const std::byte* const*>(record.address) - 1);
  }

  /// Not for roots or regions.
  origin origin_of(std::uint32_t index) const {
    const std::uint32_t parent = records[index].parent;
    const std::vector<slot>& slots = records[parent].type().slots;
    const std::uint32_t child = index - records[parent].link;
    return {parent, child / slots.size(), &slots[child % slots.size()]};
  }

  /// A record's offset in the arena, once blocks are placed.
  FERRY_INLINE std::uint64_t offset_of(std::uint32_t index) const {
    const block& found = records[original(index)];
    return found.state == state::nested || found.state == state::pooled ? inner_offset(index)
                                                                        : found.offset;
  }

  /// The record of a block's first slot. A pooled block shares those of its pool.
  std::uint32_t first_child(std::uint32_t index) const;

  /// The address of a record's slot. Not for roots or regions.
  const std::byte* slot_address(std::uint32_t index) const {
    const origin from = origin_of(index);
    const block& parent = records[from.parent];
    return parent.address + from.element * parent.type().size[side.geometry()] +
           from.at->offset[side.geometry()];
  }

  /// The member path of a record, such as "Cloud.points[7].xyz".
  std::string path(std::uint32_t index) const;

  /// Fills a new table from one that has been walked, but for its leaves and nodes. It must outlive
  /// this one.
  void copy_from(const table& other);

  /// Forgets the records, and keeps their memory.
  void clear();

 private:
  std::uint64_t inner_offset(std::uint32_t index) const;
};

[[noreturn]] void throw_too_many_slots(const table& records, std::uint32_t record);

/// "[index]" if a site leads to an array, and nothing if it leads to one object.
std::string subscript(const site& site, std::uint64_t index);

}  // namespace ferry::detail
