#include <ferry/pack/copy_leaves.h>
#include <ferry/unpack/copy_out.h>
#include <ferry/unpack/leaf_values.h>
#include <ferry/walk/bools.h>
#include <ferry/walk/leaves.h>

#include <bit>
#include <utility>

namespace ferry::detail {
namespace {

/// Calls `visit(leaves, room)` on each column, for each group that comes back.
void for_each_room(const returned_leaves& part, auto visit) {
  const sheet& whole = *part.work.of;
  const per_group<byte_range>& bytes = part.work.bytes;
  if (whole.filled != 0 || bytes[group::in_and_out].size() + bytes[group::output].size() == 0)
    return;
  leaf_column leaves(part.records, whole);
  for (std::size_t row = 0; row < whole.rows; row += column_length) {
    const per_group<tally> before = leaves.tallies();
    leaves.advance(whole.column_from(row));
    for (const group which : {group::in_and_out, group::output}) {
      const byte_range room =
          common({before[which].end, leaves.tallies()[which].end}, bytes[which]);
      if (room.size() == 0) continue;
      auto* const start = const_cast<std::byte*>(part.arena.arena.data()) + room.begin;
      visit(leaves, leaf_room{room, whole.shares[which].end, start, whole.typical_leaf(which)});
    }
  }
}

/// The first and the end of those of an array's elements that start in a range.
FERRY_INLINE std::pair<std::uint64_t, std::uint64_t> elements_in(byte_range within,
                                                                 std::uint64_t offset,
                                                                 std::uint64_t count,
                                                                 std::uint64_t size) {
  const byte_range part = common({offset, offset + count * size}, within);
  if (part.size() == count * size) return {0, count};
  if (part.size() == 0) return {0, 0};
  return {(part.begin - offset + size - 1) / size, (part.end - offset + size - 1) / size};
}

void copy_gapped(const leaf_column& leaves, std::size_t slot, const side& arena, byte_range within,
                 copier& out) {
  const leaf_kind& kind = leaves.kinds()[slot];
  const layout& type = kind.model.type();
  for (std::size_t i = slot; i < leaves.size(); i += leaves.kinds().size()) {
    const std::uint64_t count = leaves.sizes(i).count;
    const auto [first, last] = elements_in(within, leaves.offset(i), count, kind.size);
    auto* const host = const_cast<std::byte*>(leaves.leaves()[i].address());
    if (first != last)
      out.add({&type, arena.arena.data() + leaves.offset(i), host, count}, first, last);
  }
}

}  // namespace

bool has_bad_bool(const returned_leaves& part) {
  bool found = false;
  for_each_room(part, [&](const leaf_column& leaves, const leaf_room& room) {
    for (std::size_t slot = 0; slot != leaves.kinds().size(); ++slot) {
      const leaf_kind& kind = leaves.kinds()[slot];
      const layout& type = kind.model.type();
      if (kind.is_inner || type.bools.empty()) continue;
      for_each_stretch(leaves, slot, 0, leaves.size(), [&](byte_range stretch) {
        const auto [first, last] =
            elements_in(room.within, stretch.begin, stretch.size() / kind.size, kind.size);
        found |= first_bad_bool(type, part.arena.geometry(),
                                part.arena.arena.data() + stretch.begin, first, last) != last;
      });
    }
  });
  return found;
}

void copy_values(const returned_leaves& part, unsigned skipped, bool streaming) {
  const sheet& whole = *part.work.of;
  const unsigned wanted = ((1U << whole.type->slots.size()) - 1) & ~(skipped | whole.inner_slots());
  if (wanted == 0) return;
  copier gapped(part.arena.geometry(), streaming);
  for_each_room(part, [&](leaf_column& leaves, const leaf_room& room) {
    for (unsigned left = wanted & leaves.gapped_slots(); left != 0; left &= left - 1)
      copy_gapped(leaves, std::countr_zero(left), part.arena, room.within, gapped);
    if ((wanted & ~leaves.gapped_slots()) == 0) return;
    leaves.leave_out(skipped | leaves.gapped_slots());
    copy_leaves_out(leaves, room, streaming);
  });
  gapped.finish();
}

}  // namespace ferry::detail
