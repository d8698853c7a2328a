#include <ferry/base/copy.h>
#include <ferry/format/error.h>
#include <ferry/walk/read_leaves.h>
#include <ferry/walk/reader.h>
#include <ferry/walk/sheets.h>

#include <algorithm>
#include <array>
#include <limits>
#include <optional>

namespace ferry::detail {
namespace {

/// One slot of a column of rows. Its addresses lie `stride` apart, and its leaves `step` apart.
struct slot_column {
  const std::byte* addresses;
  std::uint64_t stride;
  const std::uint64_t* counts;
  std::size_t size;
  std::size_t first_leaf;
  std::size_t step;
};

/// Hands `sink` the leaves, and returns true, if all of them are short. Null wraps round, and so is
/// too high an address unless there are no elements.
template <class Sink>
__attribute__((noinline)) bool take_short(const slot_column& from, Sink& sink) {
  auto [next, stride, counts, size, index, step] = from;
  Sink in_registers = sink;
  std::uint64_t count_bits = 0;
  std::uint64_t address_bits = 0;
#pragma GCC unroll 4
  for (const std::uint64_t count : std::span(counts, size)) {
    __builtin_prefetch(next + prefetch_distance);
    const auto address = load<std::uintptr_t>(next);
    count_bits |= count;
    address_bits |= address | (address - (Sink::refuses_null && count != 0 ? 1 : 0));
    in_registers.take(index, {address | count << leaf::address_bits});
    index += step;
    next += stride;
  }
  if (count_bits > leaf::most_elements || address_bits >> leaf::address_bits != 0) return false;
  sink = in_registers;
  return true;
}

/// Reads a sheet's slots on the host, and hands them to a `Sink` with their indexes in the leaves.
template <class Sink>
class leaf_reader {
 public:
  leaf_reader(const table& records, const sheet& part, Sink& sink)
      : host_(records), rows_(records, part), part_(part), sink_(sink) {
    first_ = part.children.first - records.size();
    found_.may_grow = true;
  }

  bool run(unsigned skipped = 0) try {
    for (std::size_t row = 0; row < part_.rows; row += column_length) {
      const strided elements = rows_.take(part_.column_from(row));
      for (std::size_t s = 0; s != slots_; ++s) {
        if ((skipped >> s & 1) != 0) continue;
        if (!host_.rule_column(elements, part_.type->slots[s], found_) || !accepts(s, row == 0) ||
            !read(elements, part_.type->slots[s], first_ + row * slots_ + s)) {
          return false;
        }
      }
    }
    return true;
  } catch (const error&) {
    return false;
  }

 private:
  /// Whether the rules of a column are like those of the sheet's first.
  bool accepts(std::size_t slot, bool is_first) {
    if (is_first) sink_.start(slot, found_);
    return has_rules_of(part_, slot, found_) &&
           (found_.alignment == 1 || !part_.type->points_at_leaves);
  }

  bool read(const strided& elements, const slot& member, std::size_t first) {
    const site& how = *member.site;
    const std::uint64_t offset = member.offset[host_geometry];
    const std::size_t size = elements.size();
    if (found_.grows && host_.target_column(elements, member, found_))
      return take_growable(size, first);
    if (how.host.get_column == nullptr) {
      if (how.shape == shape::array && elements.starts.size() == 1) [[likely]] {
        return take(elements, member, first, elements.starts[0].element + offset, elements.stride);
      }
      const std::byte** next = found_.address;
      elements.each(
          [&](const frame& in) { *next++ = load<const std::byte*>(in.element + offset); });
    } else {
      how.host.get_column(elements, offset, found_.address, found_.count);
    }
    for (std::size_t i = 0; how.shape == shape::one && i != size; ++i)
      found_.count[i] = found_.address[i] != nullptr ? 1 : 0;
    return take(elements, member, first, reinterpret_cast<const std::byte*>(found_.address),
                sizeof(void*));
  }

  /// Most of these have spare capacity, and so are long.
  bool take_growable(std::size_t size, std::size_t index) {
    std::uint64_t address_bits = 0;
    for (std::size_t i = 0; i != size; ++i, index += slots_) {
      const auto address = reinterpret_cast<std::uintptr_t>(found_.address[i]);
      const auto count = static_cast<std::uint32_t>(found_.count[i]);
      const auto spare = static_cast<std::uint32_t>(found_.capacity[i] - count);
      address_bits |= address;
      if (spare == 0 && count <= leaf::most_elements) {
        sink_.take(index, {address | std::uint64_t{count} << leaf::address_bits});
      } else {
        sink_.take(index, {address | leaf::is_long << leaf::address_bits}, {count, spare});
      }
    }
    return address_bits >> leaf::address_bits == 0 && sink_.is_content();
  }

  /// The slots' addresses lie `stride` apart.
  bool take(const strided& elements, const slot& member, std::size_t first,
            const std::byte* addresses, std::uint64_t stride) {
    const std::size_t size = elements.size();
    const bool is_container = member.site->shape == shape::unstated;
    for (std::size_t i = 0; found_.grows && i != size; ++i) {
      if (is_container ? found_.capacity[i] > found_.count[i]
                       : found_.capacity[i] != found_.count[i]) {
        found_.count[i] = leaf::is_long;
      }
    }
    if (found_.or_null) {
      mark_absent(addresses, stride, size);
      addresses = reinterpret_cast<const std::byte*>(found_.address);
      stride = sizeof(void*);
    }
    if (take_short({addresses, stride, found_.count, size, first, slots_}, sink_))
      return sink_.is_content();
    for (std::size_t i = 0; i != size; ++i, first += slots_, addresses += stride) {
      if (take_short({addresses, stride, &found_.count[i], 1, first, slots_}, sink_)) continue;
      const auto address = load<std::uintptr_t>(addresses);
      const std::optional<long_leaf> sizes = read_long(elements, i, member);
      if (!sizes || address >> leaf::address_bits != 0) return false;
      sink_.take(first, {address | leaf::is_long << leaf::address_bits}, *sizes);
    }
    return sink_.is_content();
  }

  /// Lists the addresses in the column, with `leaf::absent` for a null one that has a count.
  void mark_absent(const std::byte* addresses, std::uint64_t stride, std::size_t size) {
    for (std::size_t i = 0; i != size; ++i) {
      const auto* const address = load<const std::byte*>(addresses + i * stride);
      const bool is_null = is_absent(address, found_.count[i]);
      found_.address[i] = reinterpret_cast<const std::byte*>(
          choose(is_null, leaf::absent, reinterpret_cast<std::uintptr_t>(address)));
      found_.count[i] = choose(is_null, 0, found_.count[i]);
    }
  }

  std::optional<long_leaf> read_long(const strided& elements, std::size_t index,
                                     const slot& member) {
    frame element = elements.starts[index / elements.length];
    element.element += index % elements.length * elements.stride;
    element.index += index % elements.length;
    const extent found = host_.read(element, member);
    if (found.capacity == 0 || found.capacity > block::none) return std::nullopt;
    return long_leaf{static_cast<std::uint32_t>(found.count),
                     static_cast<std::uint32_t>(found.capacity - found.count)};
  }

  reader host_;
  sheet_rows rows_;
  const sheet& part_;
  Sink& sink_;
  std::size_t slots_ = part_.type->slots.size();
  std::size_t first_;
  column found_;
};

struct keeper {
  static constexpr bool refuses_null = true;

  void start(std::size_t slot, const column& first) const {
    if (first.grows) part->growable |= 1 << slot;
    part->alignment_logs[slot] = std::countr_zero(first.alignment);
    part->arrays[slot] = first.array;
  }
  void take(std::size_t index, leaf found) const { leaves[index] = found; }
  void take(std::size_t index, leaf found, long_leaf sizes) const {
    leaves[index] = found;
    long_leaves[index] = sizes;
  }
  static bool is_content() { return true; }

  leaf* leaves;
  long_leaf* long_leaves;
  sheet* part;
};

struct comparer {
  static constexpr bool refuses_null = false;  // With elements, it equals no leaf.

  static void start(std::size_t, const column&) {}
  void take(std::size_t index, leaf found) { differs |= leaves[index].bits ^ found.bits; }
  void take(std::size_t index, leaf found, long_leaf sizes) {
    take(index, found);
    if (differs == 0)
      differs = (long_leaves[index].count ^ sizes.count) | (long_leaves[index].spare ^ sizes.spare);
  }
  bool is_content() const { return differs == 0; }

  const leaf* leaves;
  const long_leaf* long_leaves;
  std::uint64_t differs = 0;
};

}  // namespace

bool read_leaves(const table& records, sheet& part) {
  keeper sink{records.leaves.data(), records.long_leaves.data(), &part};
  return leaf_reader(records, part, sink).run();
}

bool leaves_are_unchanged(const table& records, const sheet& part, unsigned skipped) {
  comparer sink{records.leaves.data(), records.long_leaves.data()};
  return leaf_reader(records, part, sink).run(skipped);
}

bool verify_leaves(const table& records, const sheet& part, marks* seen) {
  const std::span<const slot> slots = part.type->slots;
  std::array<address_range, most_leaf_slots> hulls;
  std::fill_n(hulls.begin(), slots.size(),
              address_range{std::numeric_limits<std::uintptr_t>::max(), 0});
  reader arena(records);
  sheet_rows rows(records, part);
  column found;
  found.may_grow = part.type->cursor_slots == 0;
  for (std::size_t row = 0; row < part.rows; row += column_length) {
    const strided elements = rows.take(part.column_from(row));
    for (std::uint64_t at = 0; at < elements.size() * elements.stride; at += 64)
      prefetch_at<false, cache::second>(elements.starts[0].element, 4 * prefetch_distance + at);
    for (std::size_t s = 0; s != slots.size(); ++s) {
      const bool is_cursor = slots[s].site->shape == shape::into;
      if (!is_cursor && !leads_to_leaf(slots[s], records.side))
        continue;  // The walk has found that they are pooled.
      if (!(is_cursor ? arena.cursor_column(elements, slots[s], found)
                      : arena.read_column(elements, slots[s], found)))
        return false;
      hulls[s] = {std::min(hulls[s].begin, found.hull.begin),
                  std::max(hulls[s].end, found.hull.end)};
    }
  }
  for (const address_range hull : std::span(hulls).first(seen != nullptr ? slots.size() : 0)) {
    if (hull.begin < hull.end) seen->keep_clear(hull);
  }
  return true;
}

}  // namespace ferry::detail
