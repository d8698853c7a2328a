// Reads each kind of slot, and says what is wrong with it.

#include <ferry/flat/link.h>
#include <ferry/format/header.h>
#include <ferry/layout/dynamic_type.h>
#include <ferry/walk/reader.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <string>

namespace ferry::detail {
namespace {

using std::to_string;

constexpr const char* stray_write = "look for a stray write, or pack the data again";

bool is_mapped(const std::byte* address, std::uint64_t bytes) {
  const auto start = reinterpret_cast<std::uintptr_t>(address);
  const std::uintptr_t lead = start % static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  return msync(reinterpret_cast<void*>(start - lead), lead + bytes, MS_ASYNC) == 0 ||
         errno != ENOMEM;
}

bool is_zero(const std::byte* unit, std::uint64_t size) {
  return std::all_of(unit, unit + size, [](std::byte b) { return b == std::byte{0}; });
}

}  // namespace

void reader::fail(position member, const std::string& cause, const char* remedy) {
  throw error(path(member), cause, remedy);
}

void reader::fail_bounds(position member, const extent& found) {
  const std::uint64_t alignment =
      std::max(found.alignment, found.site->target->alignment[geometry()]);
  const std::uint64_t offset = side_.offset_of(found.address);
  if (offset < side_.arena.size() && (offset | side_.alignment) % alignment != 0) {
    fail(member, "its target is not aligned to " + to_string(alignment) + " bytes", stray_write);
  }
  fail(member, "it leads out of the arena, with a count of " + to_string(found.capacity),
       "point links only at objects of the same arena, and keep counts within their arrays");
}

void reader::fail_overflow(position member, std::uint64_t needed, std::uint64_t capacity) {
  throw overflow(
      {path(member),
       "needs " + to_string(needed) + " elements, and its capacity is " + to_string(capacity),
       "raise the capacity to at least " + to_string(needed)},
      needed);
}

void reader::fail_too_long(position member) {
  fail(member,
       "a compact vector holds at most " + to_string(compact_word::too_many - 1) + " elements",
       "remove ferry::compact");
}

std::uint64_t reader::alignment_of(position member, const rule_result& rule) {
  const auto alignment = static_cast<std::uint64_t>(rule.alignment);
  if (!is_valid_alignment(alignment)) {
    fail(member, "an alignment of " + to_string(rule.alignment), "use a power of two up to 4096");
  }
  return alignment;
}

void reader::check_bounds(position member, const extent& found) {
  const layout& type = *found.site->target;
  const std::uint64_t units = found.capacity + (found.site->terminated ? 1 : 0);
  const std::uint64_t low_bits = (type.alignment[geometry()] - 1) | (found.alignment - 1);
  std::uint64_t bytes = 0;
  if (__builtin_mul_overflow(units, type.size[geometry()], &bytes) ||
      !side_.has_block(side_.offset_of(found.address), bytes, low_bits)) {
    fail_bounds(member, found);
  }
}

void reader::check_size(position member, const extent& found) {
  if (side_.what != side::host) return check_bounds(member, found);
  if (found.capacity < small_count) return;
  const measure size = found.site->target->size;
  if (found.capacity > max_bytes / std::max(size[host_geometry], size[flat_geometry])) {
    fail(member, "a count of " + to_string(found.capacity) + " is past the limit of 64 TiB",
         "correct the count");
  }
  if (found.site->borrows() && !is_mapped(found.address, found.capacity * size[host_geometry])) {
    fail(member, "a count of " + to_string(found.capacity) + " reaches past the process's memory",
         "correct the count");
  }
}

contents reader::pointer_contents(position member, const rule_result& rule,
                                  const std::byte* address) {
  const site& first = *member.at->site;
  contents found = side_.what == side::host ? first.host.get(address) : contents{pointee(address)};
  if (found.unlisted != nullptr) {
    fail(member, "points at a " + name_of(*found.unlisted) + ", which is not a listed type",
         "add it to FERRY_DERIVED");
  }
  if (!first.polymorphic) {
    found.choice = rule.choice;
  } else if (side_.what != side::host) {
    found.choice = load<std::uint64_t>(address + sizeof(std::int64_t));
  }
  if (found.address == nullptr && found.choice >= first.alternatives) found.choice = 0;
  if (found.choice >= first.alternatives) {
    fail(member,
         "its tag is " + to_string(static_cast<std::int64_t>(found.choice)) + ", and it has " +
             to_string(first.alternatives) + " target types",
         "correct the tag, or list the type");
  }
  return found;
}

void reader::count_array(position member, const rule_result& rule, extent& found) {
  if (rule.count < 0)
    fail(member, "a count of " + to_string(rule.count), "counts cannot be negative");
  found.count = found.capacity = rule.count;
  if (rule.has_capacity) {
    if (rule.capacity < 0 || rule.capacity > static_cast<std::int64_t>(max_capacity)) {
      fail(member, "a capacity of " + to_string(rule.capacity), "keep it from 0 to 2^31 - 1");
    }
    if (rule.count > rule.capacity) fail_overflow(member, rule.count, rule.capacity);
    found.capacity = rule.capacity;
    found.growable = true;
  }
  if (found.address != nullptr || found.capacity == 0) return;
  if (!rule.or_null) {
    fail(member,
         (found.count != 0 ? "null with a count of " : "null with a capacity of ") +
             to_string(found.count != 0 ? found.count : found.capacity),
         "allocate it, or add .or_null() to its rule");
  }
  found = {.site = found.site, .null = true};
}

std::uint64_t reader::units_of_text(const std::byte* text, const layout& type) const {
  const std::uint64_t unit = type.size[host_geometry];
  const std::uint64_t limit = side_.what == side::host
                                  ? max_bytes
                                  : (side_.arena.data() + side_.arena.size() - text) / unit;
  const std::uint64_t length = table_->side.what == side::host
                                   ? text_length(text, unit, limit)
                                   : table_->texts.measure(text, unit, limit);
  return length != limit ? length + 1 : 0;
}

std::uint64_t reader::count_text(position member, const extent& text) {
  if (side_.what != side::host) check_bounds(member, text);
  const std::uint64_t units = units_of_text(text.address, *text.site->target);
  if (units == 0) fail(member, "its text has no terminator", stray_write);
  return units;
}

extent reader::read_slot(position member) {
  const site& first = *member.at->site;
  const std::byte* const address = member.in->element + member.at->offset[geometry()];
  if (first.nested()) return read_nested(member, first, address);
  if (first.shape != shape::unstated) return read_pointer(member, address);
  const bool copies =
      first.by_value != nullptr && table_->copies_values && first.by_value->target->dense;
  const site& how = copies ? *first.by_value : first;
  if (side_.what == side::host) return read_host_container(member, how, address);
  return how.is_compact ? read_compact(member, how, address)
                        : read_flat_container(member, how, address);
}

rule_result reader::evaluate(position member, const site& first) {
  rule_result result;
  if (first.evaluate == nullptr) return result;
  std::uint64_t unused = 0;
  rule_results rule{&unused, &unused, &result};
  try {
    first.evaluate(*this, {{member.in, 1}}, *member.at, rule);
  } catch (const std::range_error& fault) {
    fail(member, fault.what(), "correct the members that the rule reads");
  }
  return result;
}

/// Whether a cursor whose rule has just named an empty array would mislead a loop from that array's
/// start. Packing itself parts the two if the array is null, is inline or has a capacity.
bool reader::is_stray(const std::byte* cursor, const std::byte* array) const {
  if (table_->side.what == side::host || table_->rewinds_cursors) return false;
  if (array == nullptr || cursor == array) return false;
  const followed_slot& named = recent_.followed;
  const bool is_inline = named.from.in == nullptr || named.site->nested();
  return side_.offset_of(cursor) != empty_target || (named.capacity == 0 && !is_inline);
}

extent reader::read_pointer(position member, const std::byte* address) {
  const rule_result rule = evaluate(member, *member.at->site);
  const contents pointer = pointer_contents(member, rule, address);
  const site& chosen = member.at->site[pointer.choice];
  extent found{static_cast<const std::byte*>(pointer.address), 1, 1, alignment_of(member, rule),
               &chosen};
  if (chosen.is_void) {
    found = {.site = &chosen};
  } else if (chosen.shape == shape::array) {
    count_array(member, rule, found);
  } else if (found.address == nullptr) {
    found = {.site = &chosen, .null = true};
  } else if (chosen.shape == shape::c_string) {
    found.count = found.capacity = count_text(member, found);
  } else if (chosen.shape == shape::into) {
    found.count = rule.count;
    found.capacity = std::max(rule.count, rule.capacity);
    if (found.capacity == 0 && !is_stray(found.address, rule.array)) return found;
    found.address = rule.array;
    cursor(*member.in, *member.at, found);
  }
  if (found.capacity != 0) check_size(member, found);
  return found;
}

std::uint64_t reader::cursor(const frame& element, const slot& member, const extent& array) {
  const std::uint64_t size = array.site->target->size[geometry()];
  const std::uint64_t distance =
      reinterpret_cast<std::uintptr_t>(pointee(element.element + member.offset[geometry()])) -
      reinterpret_cast<std::uintptr_t>(array.address);
  if (distance % size != 0 || distance / size > array.capacity) {
    fail({&element, &member}, "it points outside the array that its rule names",
         "keep it between that array's start and end, or make it null");
  }
  return distance / size;
}

std::uint64_t reader::cursor(std::uint32_t record) {
  const block& array = (*table_)[record];
  const origin from = table_->origin_of(record);
  return cursor(frame_of(from.parent, from.element), *from.at,
                {address_of(record), array.count, array.capacity(), 1, &array.site()});
}

extent reader::read_nested(position member, const site& first, const std::byte* address) {
  contents found{.address = address, .count = 1};
  if (first.storage == storage::when) {
    found.count = evaluate(member, first).count;
  } else if (first.storage == storage::node) {
    if (side_.what == side::host) found.address = load<const void*>(address);
  } else if (side_.what == side::host) {
    found = first.host.get(address);
  } else {
    const auto tag = load<std::uint8_t>(address);
    found = {.address = address + first.payload, .count = 1, .choice = tag};
    if (first.optional && tag < 2) found = {.address = found.address, .count = tag};
  }
  if (found.choice >= first.alternatives) {
    fail(member, "it holds none of its alternatives", "give it a value");
  }
  return {static_cast<const std::byte*>(found.address), found.count, found.count, 1,
          &first + found.choice};
}

extent reader::read_host_container(position member, const site& first, const std::byte* address) {
  const contents held = first.host.get(address);
  extent found{static_cast<const std::byte*>(held.address), held.count, held.count, 1, &first};
  if (first.evaluate != nullptr) {
    const rule_result rule = evaluate(member, first);
    found.alignment = alignment_of(member, rule);
    if (rule.has_capacity) {
      found.capacity = std::max<std::int64_t>(held.count, rule.capacity);
      found.growable = true;
      if (rule.capacity < 0 || found.capacity > max_capacity) {
        fail(member,
             "a capacity of " +
                 (rule.capacity < 0 ? to_string(rule.capacity) : to_string(found.capacity)),
             "keep it from 0 to 2^31 - 1");
      }
      if (!first.may_grow()) {
        fail(member, "only vectors, deques and lists can grow, and not compact ones",
             "remove ferry::capacity");
      }
    }
  }
  if (found.count == 0) found.address = address;
  if (found.address == nullptr)
    fail(member, "null with a size of " + to_string(found.count), "correct it");
  if (first.is_compact && found.count >= compact_word::too_many) fail_too_long(member);
  if (found.capacity >= small_count) check_size(member, found);
  return found;
}

extent reader::read_compact(position member, const site& first, const std::byte* address) {
  const compact_word word{load<std::uint64_t>(address)};
  if (word.size() == compact_word::too_many) fail_too_long(member);
  const extent found{at_distance<const std::byte>(address, word.distance()), word.size(),
                     word.size(), 1, &first};
  if (found.count != 0) check_bounds(member, found);
  return found;
}

extent reader::read_flat_container(position member, const site& first, const std::byte* address) {
  const size_word size{load<std::uint64_t>(address + sizeof(std::int64_t))};
  if (!first.may_grow() && (size.growable() || size.refused())) {
    fail(member, "its size is damaged", stray_write);
  }
  if (size.refused()) {
    fail(member, "a kernel appended to it, and it has no capacity", "give it ferry::capacity(n)");
  }
  if (size.wanted() > size.capacity()) fail_overflow(member, size.wanted(), size.capacity());
  const extent found{pointee(address), size.size(), size.capacity(), 1, &first, size.growable()};
  const bool is_blank =
      found.address == nullptr || found.address == side_.arena.data() + empty_target;
  if (found.capacity == 0 && (is_blank || !first.terminated)) return found;
  check_bounds(member, found);
  const std::uint64_t unit = first.target->size[flat_geometry];
  if (first.terminated && !is_zero(found.address + found.count * unit, unit)) {
    fail(member, "its text has no terminator", stray_write);
  }
  return found;
}

}  // namespace ferry::detail
