#include <ferry/walk/cursors.h>
#include <ferry/walk/expander.h>
#include <ferry/walk/groups.h>
#include <ferry/walk/leaves.h>
#include <ferry/walk/sheets.h>
#include <ferry/walk/spell_leaves.h>

#include <algorithm>
#include <utility>

namespace ferry::detail {
namespace {

/// All but how it is placed.
block record_of(const leaf_column& found, std::size_t i, const leaf_kind& kind,
                std::uint32_t holder) {
  block record = kind.model;
  record.address = found.leaves()[i].address();
  record.parent = holder;
  record.count = found.sizes(i).count;
  record.spare = found.sizes(i).spare;
  if (record.capacity() != 0) record.offset = found.offset(i);
  if (found.is_absent(i)) {
    record.address = nullptr;
    record.state = state::null;
  }
  return record;
}

/// Makes a cursor's record, which has its address, what `expander` would have.
void join_cursor(table& out, std::uint32_t index, std::uint32_t array) {
  block& cursor = out[index];
  if (cursor.address == nullptr) {
    cursor.state = state::null;
  } else if (out[array].count != 0) {
    cursor.address = out[array].address;
    cursor.count = out[array].count;
    join_to_array(out, index, array);
  }
}

/// Gives the record of a leaf that has a capacity its state. `ends` are where each group's last
/// block ended.
FERRY_INLINE void settle(const table& records, block& record, const leaf_kind& kind,
                         per_group<std::uint64_t>& ends) {
  const std::uint64_t offset = record.offset;
  if (kind.pool != nullptr) {
    record.state = state::pooled;
    record.link = kind.pool - records.records.data();
    record.offset = offset - kind.pool->offset;
  } else {
    const std::uint64_t end = offset + record.capacity() * kind.size + kind.terminator;
    record.state = state::placed;
    record.gap = offset - std::exchange(ends[group_of(record)], end);
  }
}

bool is_embedded(const block& record, const std::byte* holder, std::uint64_t size) {
  return record.count != 0 && record.site().storage == storage::sequence &&
         lies_inside(record.address, holder, size);
}

void spell_out(const table& records, const sheet& part, table& out) {
  const bool is_top = part.above == sheet::top;
  const std::uint64_t size = part.type->size[host_geometry];
  std::uint32_t holder = is_top ? part.parent : records.sheets[part.above].children.first;
  std::uint32_t child = part.children.first;
  per_group<std::uint64_t> ends;
  std::ranges::transform(part.shares, ends.begin(), &sheet_share::begin);
  leaf_column found(records, part);
  for (std::uint32_t row = 0; row != part.rows; ++row) {
    if (!is_top) {
      while (!out[holder].walked()) ++holder;
      out[holder].link = child;
    }
    const std::byte* const element = out[holder].address + (is_top ? part.first + row : 0) * size;
    if (row % column_length == 0) found.advance(part.column_from(row));
    std::size_t i = row % column_length * found.kinds().size();
    const std::uint32_t children = child;
    for (const leaf_kind& kind : found.kinds()) {
      block& record = out[child++] = record_of(found, i++, kind, holder);
      if (kind.is_inner && kind.pool == nullptr) {
        join_cursor(out, child - 1, children + kind.array);
      } else if (record.capacity() != 0) {
        settle(records, record, kind, ends);
        if (is_embedded(record, element, size)) record.flags |= block::embedded;
      }
    }
    if (!is_top) ++holder;
  }
}

}  // namespace

void spell_out_leaves(const table& records, table& out) {
  out.records.resize(records.size() + records.leaves.size());
  all_sheets(records, records.sheets, [&](const sheet& part) {
    spell_out(records, part, out);
    return true;
  });
  add_wave_of_pointers(out, 0);
}

}  // namespace ferry::detail
