#include <ferry/format/error.h>
#include <ferry/pack/copy_leaves.h>
#include <ferry/pack/leaf_links.h>
#include <ferry/unpack/copy_out.h>
#include <ferry/unpack/read_sheets.h>
#include <ferry/walk/bools.h>
#include <ferry/walk/leaves.h>
#include <ferry/walk/read_leaves.h>
#include <ferry/walk/reader.h>
#include <ferry/walk/sheets.h>

#include <algorithm>
#include <cstring>

namespace ferry::detail {
namespace {

/// Whether some rows in an arena, which start at `offset`, hold the links and sizes of their
/// leaves.
bool have_same_links(const leaf_column& leaves, const layout& type, const side& arena,
                     std::uint64_t offset) {
  std::uint64_t differs = 0;
  for_each_word(leaves, type, arena.geometry(), offset, {arena.geometry(), arena.device_address},
                [&differs, rows = arena.arena.data() + offset](std::uint64_t at, std::uint64_t word)
                    FERRY_INLINE_LAMBDA {
                      __builtin_prefetch(rows + at + prefetch_distance);
                      differs |= load<std::uint64_t>(rows + at) ^ word;
                    });
  const std::size_t slots = type.slots.size();
  for (std::size_t s = 0; s != slots; ++s) {
    for (std::uint64_t unit = 0; unit != leaves.kinds()[s].terminator; ++unit) {
      for (std::size_t i = s; i < leaves.size(); i += slots)
        differs |=
            std::to_integer<unsigned>(arena.arena[leaves.offset(i) + leaves.bytes(i) + unit]);
    }
  }
  return differs == 0;
}

/// Whether their rules give the counts of their leaves.
bool have_same_counts(const leaf_column& leaves, const sheet& part, reader& arena,
                      const strided& rows) {
  const std::span<const slot> slots = part.type->slots;
  column found;
  found.may_grow = true;
  std::uint64_t differs = 0;
  for (std::size_t s = 0; s != slots.size(); ++s) {
    if (slots[s].site->shape != shape::array && slots[s].site->shape != shape::into) continue;
    if (!arena.rule_column(rows, slots[s], found) || !has_rules_of(part, s, found)) return false;
    for (std::size_t row = 0, i = s; !leaves.is_regular() && i < leaves.size();
         ++row, i += slots.size()) {
      const bool may_be_absent =
          both(found.or_null, static_cast<std::int64_t>(found.count[row]) > 0);
      differs |= both(leaves.is_absent(i), !may_be_absent) ? 1 : 0;
      found.count[row] = choose(leaves.is_absent(i), 0, found.count[row]);
    }
    const std::uint64_t* const capacity = found.grows ? found.capacity : found.count;
    for (std::size_t row = 0, i = s; i < leaves.size(); ++row, i += slots.size()) {
      const auto [count, spare] = leaves.sizes(i);
      differs |= (found.count[row] ^ count) | (capacity[row] ^ (count + spare));
    }
  }
  return differs == 0;
}

bool have_same_members(const layout& type, geometry in, const strided& host,
                       const std::byte* flat) {
  bool same = true;
  for (const run& bytes : type.runs) {
    if ((bytes.travels & returns) == 0) continue;
    with_size(bytes.size, [&, step = type.size[in],
                           at = bytes.offset[host_geometry]](auto size) FERRY_INLINE_LAMBDA {
      const std::byte* next = flat + bytes.offset[in];
      host.each([&](const frame& row) FERRY_INLINE_LAMBDA {
        same &= std::memcmp(row.element + at, std::exchange(next, next + step), size) == 0;
      });
    });
  }
  return same;
}

void copy_members(const table& records, const sheet& part, const side& arena) {
  const std::uint64_t size = part.type->size[arena.geometry()];
  const std::byte* from = arena.arena.data() + part.offset;
  copier mine(arena.geometry(), false);
  sheet_rows rows(records, part);
  for (std::size_t row = 0; row < part.rows; row += column_length) {
    const strided next = rows.take(part.column_from(row));
    for (const frame& start : next.starts) {
      mine.add({part.type, from, const_cast<std::byte*>(start.element), next.length}, 0,
               next.length);
      from += next.length * size;
    }
  }
  mine.finish();
}

void copy_leaves(const table& records, const sheet_piece& work, const side& arena, bool streaming) {
  const sheet& part = *work.of;
  if (part.filled != 0 ||
      work.bytes[group::in_and_out].size() + work.bytes[group::output].size() == 0)
    return;
  leaf_column leaves(records, part);
  for (std::size_t row = 0; row < part.rows; row += column_length) {
    const per_group<tally> before = leaves.tallies();
    leaves.advance(part.column_from(row));
    for (const group which : {group::in_and_out, group::output}) {
      const byte_range room =
          common({before[which].end, leaves.tallies()[which].end}, work.bytes[which]);
      if (room.size() == 0) continue;
      auto* const bytes = const_cast<std::byte*>(arena.arena.data()) + room.begin;
      copy_leaves_out(leaves, {room, part.shares[which].end, bytes, part.typical_leaf(which)},
                      streaming);
    }
  }
}

}  // namespace

sheet_reader::sheet_reader(const table& records, const side& arena, byte_range returned)
    : table_(records), arena_(arena), shares_(records, returned) {}

bool sheet_reader::check() {
  if (table_.leaves.empty()) return true;
  has_new_members_.resize(table_.sheets.size());
  return all_sheets(table_, table_.sheets, [this](const sheet& part) { return check(part); });
}

bool sheet_reader::check(const sheet& part) try {
  if (!leaves_are_unchanged(table_, part)) return false;
  const layout& type = *part.type;
  const geometry in = arena_.geometry();
  reader arena(table_, arena_);
  leaf_column leaves(table_, part);
  sheet_rows on_host(table_, part);
  sheet_rows in_arena(table_, part, arena_);
  bool are_same = true;
  for (std::size_t row = 0; row < part.rows; row += column_length) {
    const std::size_t count = part.column_from(row);
    const strided flat = in_arena.take(count);
    const std::byte* const start = flat.starts[0].element;
    leaves.advance(count);
    if (!have_same_links(leaves, type, arena_, part.offset + row * type.size[in]) ||
        !have_same_counts(leaves, part, arena, flat)) {
      return false;
    }
    if (!block::comes_back(part.flow)) continue;
    if (first_bad_bool(type, in, start, 0, count) != count) return false;
    are_same = are_same && have_same_members(type, in, on_host.take(count), start);
  }
  has_new_members_[&part - table_.sheets.data()] = static_cast<char>(!are_same);
  return true;
} catch (const error&) {
  return false;
}

void sheet_reader::commit(bool streaming) const {
  shares_.run([&](auto each) {
    each([&](const sheet_piece& work) {
      if (work.rows.last != 0 && has_new_members_[work.of - table_.sheets.data()] != 0)
        copy_members(table_, *work.of, arena_);
      copy_leaves(table_, work, arena_, streaming);
    });
    if (streaming) finish_streaming();
  });
}

}  // namespace ferry::detail
