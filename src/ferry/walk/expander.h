#pragma once

#include <ferry/walk/columns.h>
#include <ferry/walk/reader.h>
#include <ferry/walk/table.h>

#include <cstddef>
#include <cstdint>
#include <span>

namespace ferry::detail {

/// Whether a walk has to look inside blocks of this type. It checks an arena's bools as it goes.
inline bool needs_visit(const layout& type, const side& from) {
  return !type.slots.empty() || (from.what != side::host && !type.bools.empty());
}

/// Writes the records of slots. One thread uses one.
class expander {
 public:
  explicit expander(table& records) : table_(records), reader_(records) {}

  /// The table must already have room for their children.
  void operator()(const rows& parents);

  /// How many of the records written need a visit.
  std::uint64_t pending() const { return pending_; }
  bool uniform_flow() const { return common_flow_ == block::flow; }

 private:
  void write_column(const rows& parents, std::uint32_t slot_index, const column& found);
  block record(const frame& element, const slot& member);
  const std::byte* gather(const extent& found);

  table& table_;
  reader reader_;
  bool on_arena_ = table_.side.what != side::host;
  std::uint64_t pending_ = 0;
  std::uint8_t common_flow_ = block::flow;
  std::span<std::byte> unused_;
  std::uint64_t slab_ = 256;
};

}  // namespace ferry::detail
