#include <ferry/base/flag.h>
#include <ferry/format/error.h>
#include <ferry/pack/leaf_links.h>
#include <ferry/unpack/copy_out.h>
#include <ferry/unpack/leaf_lengths.h>
#include <ferry/unpack/leaf_values.h>
#include <ferry/unpack/read_sheets.h>
#include <ferry/walk/bools.h>
#include <ferry/walk/leaves.h>
#include <ferry/walk/read_leaves.h>
#include <ferry/walk/reader.h>
#include <ferry/walk/sheets.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <utility>

namespace ferry::detail {
namespace {

/// Whether some rows in an arena, which start at `offset`, hold the links and sizes of their
/// leaves. It skips the sizes of the `listed` slots.
bool have_same_links(const leaf_column& leaves, const layout& type, const side& arena,
                     std::uint64_t offset, unsigned listed) {
  std::uint64_t differs = 0;
  for_each_word(
      leaves, type, arena.geometry(), offset, {arena.geometry(), arena.device_address},
      [&differs, rows = arena.arena.data() + offset](std::uint64_t at, std::uint64_t word)
          FERRY_INLINE_LAMBDA {
            __builtin_prefetch(rows + at + prefetch_distance);
            differs |= load<std::uint64_t>(rows + at) ^ word;
          },
      listed);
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
                      const strided& rows, unsigned listed) {
  const std::span<const slot> slots = part.type->slots;
  column found;
  found.may_grow = true;
  std::uint64_t differs = 0;
  for (std::size_t s = 0; s != slots.size(); ++s) {
    if (slots[s].site->shape != shape::array && slots[s].site->shape != shape::into) continue;
    if ((listed >> s & 1) != 0) continue;
    if (!arena.rule_column(rows, slots[s], found) || !has_rules_of(part, s, found)) return false;
    for (std::size_t row = 0, i = s; !leaves.is_regular() && i < leaves.size();
         ++row, i += slots.size()) {
      const bool may_be_absent =
          both(found.or_null, static_cast<std::int64_t>(found.count[row]) > 0);
      differs |= both(leaves.is_absent(i), !may_be_absent) ? 1 : 0;
      found.count[row] = choose(leaves.is_absent(i), 0, found.count[row]);
    }
    const std::uint64_t* const capacity = found.capacities();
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

bool has_bools(const sheet& part) { return part.type->has_bools_in_leaves; }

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

}  // namespace

sheet_reader::sheet_reader(const table& records, const side& arena, byte_range returned)
    : table_(records), arena_(arena), shares_(records, returned) {}

/// Arrays with a capacity are expected to have new lengths, and the others are not.
bool sheet_reader::check(raw_vector<resized>& arrays) {
  if (table_.leaves.empty()) return true;
  const auto has_more = [](const sheet& part) {
    return resizable_slots(part, ~part.growable) != 0;
  };
  return (check_listing(arrays, false) ||
          (std::ranges::any_of(table_.sheets, has_more) && check_listing(arrays, true))) &&
         check_bools();
}

bool sheet_reader::check_bools() const {
  if (std::ranges::none_of(table_.sheets, has_bools)) return true;
  std::atomic<bool> found = false;
  shares_.run([&](auto each) {
    each([&](const sheet_piece& work) {
      if (has_bools(*work.of) && has_bad_bool({table_, arena_, work})) raise_flag(found);
    });
  });
  return !found;
}

bool sheet_reader::check_listing(raw_vector<resized>& arrays, bool any_may_differ) {
  found_.clear();
  found_.reserve(table_.sheets.size());
  std::size_t count = 0;
  for (const sheet& part : table_.sheets) {
    const unsigned listed = resizable_slots(part, any_may_differ ? ~0U : part.growable);
    found_.push_back({count, listed, false});
    count += std::size_t{part.rows} * std::popcount(listed);
  }
  arrays.resize(0);
  arrays.resize(count);
  return all_sheets(table_, table_.sheets, [&](const sheet& part) {
    findings& out = found_[&part - table_.sheets.data()];
    return check(part, out, arrays.data() + out.first_array);
  });
}

bool sheet_reader::check(const sheet& part, findings& out, resized* arrays) const try {
  if (!leaves_are_unchanged(table_, part, out.listed)) return false;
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
    if (!have_same_links(leaves, type, arena_, part.offset + row * type.size[in], out.listed) ||
        !have_same_counts(leaves, part, arena, flat, out.listed)) {
      return false;
    }
    const bool comes_back = block::comes_back(part.flow);
    if (comes_back && first_bad_bool(type, in, start, 0, count) != count) return false;
    const bool compares = comes_back && are_same;
    if (!compares && out.listed == 0) continue;
    const strided host = on_host.take(count);
    if (compares) are_same = have_same_members(type, in, host, start);
    for (unsigned left = out.listed; left != 0; left &= left - 1, arrays += count) {
      if (!list_lengths({table_, arena, part, leaves, host, flat}, std::countr_zero(left), arrays))
        return false;
    }
  }
  out.has_new_members = !are_same;
  return true;
} catch (const error&) {
  return false;
}

void sheet_reader::commit(bool streaming) const {
  shares_.run([&](auto each) {
    each([&](const sheet_piece& work) {
      const findings& found = found_[work.of - table_.sheets.data()];
      if (work.rows.last != 0 && found.has_new_members) copy_members(table_, *work.of, arena_);
      copy_values({table_, arena_, work}, found.listed, streaming);
    });
    if (streaming) finish_streaming();
  });
}

}  // namespace ferry::detail
