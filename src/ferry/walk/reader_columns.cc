// Reads one slot of many elements at once, if all of them are plain.

#include <ferry/format/header.h>
#include <ferry/walk/reader.h>

#include <algorithm>
#include <stdexcept>

namespace ferry::detail {

/// A host container gives its count too.
FERRY_INLINE void reader::address_column(std::span<const frame> elements, const slot& member,
                                         column& out) const {
  const std::uint64_t offset = member.offset[geometry()];
  const std::byte** next = out.address;
  if (side_.what != side::host) {
    for (const frame& element : elements) *next++ = pointee(element.element + offset);
  } else if (member.site->host.get_column != nullptr) {
    member.site->host.get_column(elements, offset, out.address, out.count);
  } else {
    for (const frame& element : elements)
      *next++ = load<const std::byte*>(element.element + offset);
  }
}

/// Returns whether every count is modest, and has an address.
FERRY_INLINE bool reader::count_column(std::span<const frame> elements, const slot& member,
                                       column& out) const {
  const bool is_container = member.site->shape == shape::unstated;
  const std::size_t size = elements.size();
  std::uint64_t odd = 0;
  if (is_container && side_.what != side::host) {
    const std::uint64_t offset = member.offset[geometry()] + sizeof(std::int64_t);
    for (std::size_t i = 0; i != size; ++i) {
      const size_word word{load<std::uint64_t>(elements[i].element + offset)};
      out.count[i] = word.bits >> 2;
      odd |= word.bits & 3;
    }
  }
  for (std::size_t i = 0; i != size; ++i) {
    odd |= out.count[i] / small_count | choose(out.address[i] == nullptr, out.count[i], 0);
  }
  for (std::size_t i = 0; out.grows && i != size; ++i) {
    if (is_container) out.capacity[i] = std::max(out.capacity[i], out.count[i]);
    odd |= choose(out.capacity[i] < out.count[i], 1, 0) |
           choose(out.address[i] == nullptr, out.capacity[i], 0);
  }
  return odd == 0;
}

bool reader::read_column(std::span<const frame> elements, const slot& member, column& out) {
  const site& how = *member.site;
  const std::uint64_t offset = member.offset[geometry()];
  const std::size_t size = elements.size();
  out.grows = false;
  if (how.storage == storage::node) {
    for (std::size_t i = 0; i != size; ++i) {
      const std::byte* const at = elements[i].element + offset;
      out.address[i] = side_.what == side::host ? load<const std::byte*>(at) : at;
      out.count[i] = 1;
    }
    return true;
  }
  if (!how.is_plain || (how.evaluate != nullptr && !rule_column(elements, member, out)))
    return false;
  address_column(elements, member, out);
  if (how.shape == shape::one) {
    for (std::size_t i = 0; i != size; ++i) out.count[i] = out.address[i] != nullptr ? 1 : 0;
  } else if (!count_column(elements, member, out)) {
    return false;
  }
  return side_.what == side::host || column_is_in_bounds(how, size, out);
}

bool reader::rule_column(std::span<const frame> elements, const slot& member, column& out) {
  const site& how = *member.site;
  // Left uninitialised, since the rule fills it.
  union results {
    results() {}  // NOLINT(modernize-use-equals-default)
    rule_result of[column_length];
  } rules;
  const std::size_t evaluated = how.rule_varies ? elements.size() : 1;
  frames_used_ = 0;
  try {
    how.evaluate(*this, elements.first(evaluated), member, rules.of);
  } catch (const std::range_error&) {
    return false;
  }
  out.grows = out.may_grow && rules.of[0].has_capacity && !how.terminated &&
              (how.shape == shape::array || how.storage == storage::sequence);
  std::uint64_t odd = 0;
  for (std::size_t i = 0; out.grows && i != elements.size(); ++i) {
    out.capacity[i] = rules.of[how.rule_varies ? i : 0].capacity;
    odd |= out.capacity[i] / small_count;
  }
  for (std::size_t i = 0; i != evaluated; ++i) {
    out.count[i] = rules.of[i].count;
    odd |= (rules.of[i].alignment - 1) | std::int64_t{rules.of[i].has_capacity != out.grows};
  }
  if (how.shape == shape::array)
    std::fill(out.count + evaluated, out.count + elements.size(), out.count[0]);
  return odd == 0;
}

bool reader::column_is_in_bounds(const site& how, std::size_t size, const column& found) const {
  const std::uint64_t unit = how.target->size[geometry()];
  const std::uint64_t low_bits = how.target->alignment[geometry()] - 1;
  const auto first = reinterpret_cast<std::uintptr_t>(side_.arena.data()) + side_.first_block;
  const std::uint64_t room = side_.arena.size() - side_.first_block;
  const std::uint64_t terminator = how.terminated ? unit : 0;
  bool outside =
      (side_.alignment & low_bits) != 0 || unit > max_bytes / small_count || terminator > 1;
  for (std::size_t i = 0; i != size; ++i) {
    const std::uint64_t offset = reinterpret_cast<std::uintptr_t>(found.address[i]) - first;
    const bool fits =
        both(both(offset <= room, found.count[i] * unit + terminator <= room - offset),
             ((offset + side_.first_block) & low_bits) == 0);
    outside |= both(!fits, found.count[i] != 0);
  }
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
