// Reads one slot of many elements at once, if all of them are plain.

#include <ferry/base/wide_vectors.h>
#include <ferry/describe/entry.h>
#include <ferry/flat/link.h>
#include <ferry/format/header.h>
#include <ferry/walk/cursors.h>
#include <ferry/walk/reader.h>

#include <algorithm>
#include <stdexcept>

namespace ferry::detail {
namespace {

/// Of the blocks in a column that have a capacity, as offsets from a base.
struct summary {
  std::uint64_t lowest;
  std::uint64_t highest;
  std::uint64_t offset_bits;
  std::uint64_t count_bits;
};

FERRY_INLINE summary summarise(const column& found, std::size_t size, std::uintptr_t base,
                               std::uint64_t unit, std::uint64_t terminator) {
  std::uint64_t lowest = max_bytes;
  std::uint64_t highest = 0;
  std::uint64_t offset_bits = 0;
  std::uint64_t count_bits = 0;
  const std::uint64_t* const counts = found.capacities();
#ifndef __clang__  // It needs no hint, and warns where it cannot follow one.
#pragma omp simd reduction(min : lowest) reduction(max : highest) \
    reduction(| : offset_bits, count_bits)
#endif
  for (std::size_t i = 0; i < size; ++i) {
    const std::uint64_t count = counts[i];
    const std::uint64_t is_filled = -std::uint64_t{count != 0};
    const std::uint64_t offset = reinterpret_cast<std::uintptr_t>(found.address[i]) - base;
    const std::uint64_t begin = offset | ~is_filled;
    const std::uint64_t end = (offset + count * unit + terminator) & is_filled;
    lowest = begin < lowest ? begin : lowest;
    highest = end > highest ? end : highest;
    offset_bits |= offset & is_filled;
    count_bits |= count;
  }
  return {lowest, highest, offset_bits, count_bits};
}

void compact_column(const strided& elements, std::uint64_t offset, column& out) {
  std::size_t i = 0;
  elements.each([&](const frame& in) FERRY_INLINE_LAMBDA {
    const compact_word word{load<std::uint64_t>(in.element + offset)};
    out.address[i] = at_distance<const std::byte>(in.element + offset, word.distance());
    out.count[i++] = word.size();
  });
}

/// Reads size words of any kind. Returns false if an append has failed.
bool growable_column(const strided& elements, std::uint64_t offset, column& out) {
  bool fit = true;
  std::size_t i = 0;
  elements.each([&](const frame& in) FERRY_INLINE_LAMBDA {
    const size_word size{load<std::uint64_t>(in.element + offset)};
    fit &= both(!size.refused(), size.wanted() <= size.capacity());
    out.count[i] = size.wanted();
    out.capacity[i++] = size.capacity();
  });
  return fit;
}

/// Whether a slot's rule gives the same numbers for all these elements.
bool has_one_result(const strided& elements, const slot& member) {
  const site& how = *member.site;
  if (!how.rule_varies) return true;
  const auto names = [&](unsigned name, measure place) {
    return (how.names & name) != 0 && place != slot::outside;
  };
  const frame& first = elements.starts.front();
  const frame& last = elements.starts.back();
  return !names(names_self, member.self) && !names(names_parent, member.parent) &&
         !how.reads_index && first.record == last.record && first.outer == last.outer;
}

void take_out_nulls(std::size_t size, column& found) {
  for (std::size_t i = 0; i != size; ++i) {
    const bool is_null = is_absent(found.address[i], found.count[i]);
    found.count[i] = choose(is_null, 0, found.count[i]);
    found.nulls |= choose(is_null, 1, 0) << i;
  }
}

}  // namespace

/// A host container gives its count too.
FERRY_INLINE void reader::address_column(const strided& elements, const slot& member,
                                         column& out) const {
  const std::uint64_t offset = member.offset[geometry()];
  const std::byte** next = out.address;
  if (side_.what == side::flat && member.site->shape != shape::one) {
    // Few arrays are null, and the sum for a null link is no address at all.
    std::uintptr_t bits = 0;
    elements.each([&](const frame& in) FERRY_INLINE_LAMBDA {
      const std::uintptr_t target = reinterpret_cast<std::uintptr_t>(in.element + offset) +
                                    load<std::uintptr_t>(in.element + offset);
      *next++ = reinterpret_cast<const std::byte*>(target);
      bits |= target - 1;
    });
    if (bits < null_offset) return;
    next = out.address;
  }
  if (side_.what != side::host) {
    elements.each([&](const frame& in)
                      FERRY_INLINE_LAMBDA { *next++ = pointee(in.element + offset); });
  } else if (member.site->host.get_column != nullptr) {
    member.site->host.get_column(elements, offset, out.address, out.count);
  } else {
    elements.each([&](const frame& in) FERRY_INLINE_LAMBDA {
      *next++ = load<const std::byte*>(in.element + offset);
    });
  }
}

/// Returns whether every count fits its capacity and, on the host, is modest and has an address.
FERRY_INLINE bool reader::count_column(const strided& elements, const slot& member,
                                       column& out) const {
  const bool is_container = member.site->shape == shape::unstated;
  const std::size_t size = elements.size();
  std::uint64_t odd = 0;
  if (is_container && side_.what != side::host) {
    const std::uint64_t offset = member.offset[geometry()] + sizeof(std::int64_t);
    std::uint64_t* next = out.count;
    elements.each([&](const frame& in) FERRY_INLINE_LAMBDA {
      const size_word word{load<std::uint64_t>(in.element + offset)};
      *next++ = word.bits >> 2;
      odd |= word.bits & 3;
    });
    out.grows = odd != 0;
    return !out.grows ||
           (out.may_grow && member.site->may_grow() && growable_column(elements, offset, out));
  }
  for (std::size_t i = 0; side_.what == side::host && i != size; ++i) {
    odd |= out.count[i] / small_count | choose(out.address[i] == nullptr, out.count[i], 0);
  }
  for (std::size_t i = 0; out.grows && i != size; ++i) {
    if (is_container) out.capacity[i] = std::max(out.capacity[i], out.count[i]);
    odd |= choose(out.capacity[i] < out.count[i], 1, 0) |
           choose(out.address[i] == nullptr, out.capacity[i], 0);
  }
  return odd == 0;
}

bool reader::read_column(const strided& elements, const slot& member, column& out) {
  if (!member.site->is_plain) return read_unusual_column(elements, member, out);
  return rule_column(elements, member, out) && target_column(elements, member, out);
}

bool reader::target_column(const strided& elements, const slot& member, column& out) {
  const site& how = *member.site;
  const std::uint64_t offset = member.offset[geometry()];
  const std::size_t size = elements.size();
  if (how.is_compact && side_.what != side::host) {
    compact_column(elements, offset, out);
    return column_is_in_bounds(how, size, out);
  }
  address_column(elements, member, out);
  if (out.or_null) take_out_nulls(size, out);
  if (how.shape == shape::one) {
    for (std::size_t i = 0; i != size; ++i) out.count[i] = out.address[i] != nullptr ? 1 : 0;
  } else if (!count_column(elements, member, out)) {
    return false;
  }
  return side_.what == side::host || column_is_in_bounds(how, size, out);
}

bool reader::read_unusual_column(const strided& elements, const slot& member, column& out) {
  const site& how = *member.site;
  if (how.storage >= storage::choice) return choice_column(elements, member, out);
  if (how.shape == shape::c_string) return text_column(elements, member, out);
  if (how.storage != storage::node || !rule_column(elements, member, out)) return false;
  const std::byte** next = out.address;
  elements.each([&, offset = member.offset[geometry()]](const frame& in) FERRY_INLINE_LAMBDA {
    const std::byte* const at = in.element + offset;
    *next++ = side_.what == side::host ? load<const std::byte*>(at) : at;
  });
  std::fill_n(out.count, elements.size(), 1);
  return true;
}

bool reader::choice_column(const strided& elements, const slot& member, column& out) {
  const site& first = *member.site;
  const std::uint64_t offset = member.offset[geometry()];
  const bool has_tags = first.storage == storage::choice;
  if (!rule_column(elements, member, out)) return false;
  if (has_tags && side_.what == side::host) {
    first.host.get_column(elements, offset, out.address, out.count);
  } else {
    std::size_t i = 0;
    elements.each([&, payload = first.payload](const frame& in) FERRY_INLINE_LAMBDA {
      if (has_tags) out.count[i] = load<std::uint8_t>(in.element + offset);
      out.address[i++] = in.element + offset + payload;
    });
  }
  const bool is_optional = first.optional || !has_tags;
  std::uint64_t highest = 0;
  for (std::size_t i = 0, size = elements.size(); i != size; ++i) {
    highest = std::max(highest, out.count[i]);
    out.choice[i] = is_optional ? 0 : std::exchange(out.count[i], 1);
  }
  return highest < (is_optional ? 2U : first.alternatives);
}

bool reader::text_column(const strided& elements, const slot& member, column& out) {
  if (!rule_column(elements, member, out)) return false;
  address_column(elements, member, out);
  const std::size_t size = elements.size();
  for (std::size_t i = 0; i != size; ++i) {
    __builtin_prefetch(out.address[i]);
    out.count[i] = out.address[i] != nullptr ? 1 : 0;
  }
  if (side_.what != side::host && !column_is_in_bounds(*member.site, size, out)) return false;
  for (std::size_t i = 0; i != size; ++i) {
    if (out.count[i] == 0) continue;
    out.count[i] = units_of_text(out.address[i], *member.site->target);
    if (out.count[i] == 0) return false;
  }
  return true;
}

bool reader::rule_column(const strided& elements, const slot& member, column& out) {
  const site& how = *member.site;
  out.grows = out.or_null = false;
  out.alignment = 1;
  out.nulls = out.array = 0;
  if (how.evaluate == nullptr) return true;
  if (how.shape == shape::into) return name_one_array(elements, member, geometry(), out);
  rule_results rules{out.count, out.capacity};
  forget();
  try {
    how.evaluate(*this,
                 has_one_result(elements, member) ? strided{elements.starts.first(1)} : elements,
                 member, rules);
  } catch (const std::range_error&) {
    return false;
  }
  const std::size_t size = elements.size();
  const std::size_t evaluated = rules.counts - out.count;
  std::fill(rules.counts, out.count + size, out.count[0]);
  out.alignment = rules.any_alignment;
  if (out.alignment != rules.every_alignment || !is_valid_alignment(out.alignment)) return false;
  if (rules.capacities == out.capacity) {
    out.or_null = rules.all_may_be_null && how.shape == shape::array;
    return true;
  }

  out.grows = out.may_grow && rules.capacities == out.capacity + evaluated && how.may_grow();
  if (!out.grows) return false;
  std::fill(rules.capacities, out.capacity + size, out.capacity[0]);
  std::uint64_t odd = 0;
  for (std::size_t i = 0; i != size; ++i) odd |= out.capacity[i] / small_count;
  return odd == 0;
}

bool reader::cursor_column(const strided& elements, const slot& member, column& out) {
  if (!rule_column(elements, member, out) ||
      !read_column(elements, elements.starts[0].type->slots[out.array], out)) {
    return false;
  }
  const exact_divisor per_element(member.site->target->size[geometry()]);
  std::size_t i = 0;
  bool fit = true;
  elements.each([&, offset = member.offset[geometry()]](const frame& in) FERRY_INLINE_LAMBDA {
    fit &= is_in_array(pointee(in.element + offset), out.address[i], out.count[i], per_element) ||
           out.address[i] == nullptr;
    ++i;
  });
  return fit;
}

bool reader::column_is_in_bounds(const site& how, std::size_t size, column& found) const {
  const std::uint64_t unit = how.target->size[geometry()];
  const std::uint64_t low_bits = (how.target->alignment[geometry()] - 1) | (found.alignment - 1);
  const auto base = reinterpret_cast<std::uintptr_t>(side_.arena.data());
  const std::uint64_t terminator = how.terminated ? unit : 0;
  const auto [lowest, highest, offset_bits, count_bits] = with_wide_vectors(
      [&]() FERRY_INLINE_LAMBDA { return summarise(found, size, base, unit, terminator); });
  // Sums cannot have wrapped round if their terms were this small.
  const bool is_modest =
      offset_bits < max_bytes && count_bits < small_count && unit <= max_bytes / small_count;
  const bool outside = !is_modest || lowest < side_.first_block || highest > side_.arena.size() ||
                       ((offset_bits | side_.alignment) & low_bits) != 0 || terminator > 1;
  found.hull = {base + lowest, base + highest};
  if (outside || !how.terminated) return !outside;
  const std::byte* const blank = side_.arena.data() + empty_target;
  for (std::size_t i = 0; i != size; ++i) {
    if (found.count[i] == 0 ? found.address[i] != blank
                            : found.address[i][found.count[i]] != std::byte{0}) {
      return false;
    }
  }
  return true;
}

}  // namespace ferry::detail
