#pragma once

#include <ferry/walk/columns.h>
#include <ferry/walk/marks.h>
#include <ferry/walk/pools.h>
#include <ferry/walk/reader.h>
#include <ferry/walk/table.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace ferry::detail {

/// Whether a walk has to look inside blocks of this type. It checks an arena's bools as it goes.
inline bool needs_visit(const layout& type, const side& from) {
  return !type.slots.empty() || (from.what != side::host && !type.bools.empty());
}

/// Whether a slot of this site leads to something that needs a visit, or to one shared object.
inline bool leads_on(const site& how, const side& from) {
  return needs_visit(*how.target, from) || (how.shape == shape::one && how.borrows());
}

/// Whether a walk that drops duplicates looks for those of this site. Plain arrays are left to the
/// search for overlaps, since only texts often repeat exactly.
inline bool may_repeat(const site& how, const side& from) {
  return leads_on(how, from) || how.shape == shape::c_string;
}

FERRY_INLINE bool lies_inside(const std::byte* address, const std::byte* start,
                              std::uint64_t size) {
  return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(start) < size;
}

/// Writes the records of slots. One thread uses one.
class expander {
 public:
  /// It marks blocks in `seen` unless that is null: all of them, or only those that need a visit.
  expander(table& records, const pool_set& pools, marks* seen, bool marks_all)
      : table_(records), pools_(pools), reader_(records), seen_(seen), marks_all_(marks_all) {}

  /// The table must already have room for their children. It leaves out the slots whose bits are in
  /// `skipped`.
  void operator()(const rows& parents, std::uint64_t skipped = 0);

  /// Makes a record pooled, if it can be. The caller has not yet noted it.
  void look_for_pool(std::uint32_t index) const;

  /// Takes account of a record that it did not write.
  void note(std::uint32_t index);

  /// Only marks some records that it did not write, each of one object.
  void mark(std::span<const std::uint32_t> objects) const;

  /// The records written whose slots go in sheets.
  std::span<const std::uint32_t> deferred() const { return deferred_; }

  /// How many of the records written need a visit, or may repeat.
  std::uint64_t pending() const { return pending_; }
  bool has_duplicates() const { return has_duplicates_; }
  bool uniform_flow() const { return common_flow_ == block::flow; }

 private:
  void write_column(const rows& parents, std::uint32_t slot_index, column& found);
  void write_choices(const rows& parents, std::uint32_t slot_index, const column& found);
  std::uint64_t pool_column(const rows& parents, std::uint32_t slot_index, column& found);
  void join_array(const frame& element, std::uint32_t children, std::uint32_t slot_index);
  bool put_in_pool(block& record, const layout& type, pool_finder& find) const;
  void note_column(const rows& parents, std::uint32_t slot_index, const column& found,
                   std::uint64_t holder_size);
  void add_capacities(const rows& parents, std::uint32_t slot_index, const column& found);
  block record(const frame& element, const slot& member);
  const std::byte* gather(const extent& found);

  table& table_;
  const pool_set& pools_;
  reader reader_;
  marks* seen_;
  bool marks_all_;
  std::vector<std::uint32_t> deferred_;
  bool on_arena_ = table_.side.what != side::host;
  std::uint64_t pending_ = 0;
  bool has_duplicates_ = false;
  std::uint8_t common_flow_ = block::flow;
  slab_cutter gathered_{table_.gathered};
};

}  // namespace ferry::detail
