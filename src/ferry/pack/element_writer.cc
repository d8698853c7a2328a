#include <ferry/base/copy.h>
#include <ferry/format/header.h>
#include <ferry/pack/copy_runs.h>
#include <ferry/pack/element_writer.h>
#include <ferry/pack/links.h>
#include <ferry/walk/reader.h>
#include <ferry/walk/select.h>

namespace ferry::detail {
namespace {

FERRY_INLINE void write_tag(std::byte* at, const block& value) {
  const site& chosen = value.site();
  if (chosen.storage == storage::choice)
    store<std::uint8_t>(at, chosen.optional ? value.count : chosen.choice);
}

}  // namespace

/// For elements that are the same on both sides but for their blanks.
void element_writer::copy_and_blank(const block& record, std::uint64_t first, std::uint64_t last) {
  const layout& type = record.type();
  const std::uint64_t size = type.size[to_];
  const std::uint64_t most = longest_copy / size * size;
  for (std::uint64_t at = first * size; at < last * size; at += most) {
    const std::uint64_t bytes = std::min(most, last * size - at);
    std::byte* const out = structs_.reserve(out_ + record.offset + at, bytes);
    for (std::uint64_t line = 0; line < bytes; line += 64)
      prefetch_at(record.address, at + prefetch_distance + line);
    std::memcpy(out, record.address + at, bytes);
    write_blanks(type, to_, [&](auto visit) FERRY_INLINE_LAMBDA {
      for (std::byte* to = out; to != out + bytes; to += size) visit(to, nullptr);
    });
  }
}

void element_writer::write_queue(const elements& queue) {
  const std::uint64_t first = queue.offset[0];
  const std::uint64_t size = queue.type->size[to_];
  bool is_one_stretch = structs_.is_streaming() && size <= output_stream::most_reserved;
  for (std::size_t i = 1; is_one_stretch && i != queue.size; ++i)
    is_one_stretch = queue.offset[i] == first + i * size;
  std::byte* const start =
      is_one_stretch ? structs_.reserve(out_ + first, queue.size * size) : out_ + first;
  write(queue, reinterpret_cast<std::byte*>(reinterpret_cast<std::uintptr_t>(start) - first));
}

/// `out` is where offset 0 would be.
void element_writer::write(const elements& rows, std::byte* out) {
  const auto each_row = [&, count = rows.size](auto visit) FERRY_INLINE_LAMBDA {
    for (std::size_t i = 0; i != count; ++i) visit(out + rows.offset[i], rows.from[i]);
  };
  write_blanks(*rows.type, to_, each_row);
  copy_runs(*rows.type, sends, to_, host_geometry, each_row);
  std::uint32_t index = 0;
  for (const slot& member : rows.type->slots) {
    if (member.site->nested()) {
      write_nested(rows, member, index++, out);
    } else {
      write_links(rows, member, index++, out);
    }
  }
}

void element_writer::write_links(const elements& rows, const slot& member, std::uint32_t index,
                                 std::byte* out) {
  const site& how = *member.site;
  const std::uint64_t at = member.offset[to_];
  const std::size_t count = rows.size;
  const bool is_cursor = how.shape == shape::into;
  const bool is_compact = how.is_compact;
  const link_encoder link(to_, device_address_);
  target_finder target_of(table_);
  if (how.storage != storage::raw) {
    prefetch_originals(table_, how, {rows.children, count}, index);
  }
  for (std::size_t i = 0; i != count; ++i) {
    const block& child = table_[rows.children[i] + index];
    __builtin_prefetch(&child + select_length);
    const std::uint64_t offset = rows.offset[i] + at;
    std::uint64_t target = choose(child.state > state::empty, target_of(child), empty_target);
    if (is_cursor && child.state > state::empty) {
      const auto* const cursor =
          load<const std::byte*>(rows.from[i] + member.offset[host_geometry]);
      target += (cursor - child.address) / how.target->size[host_geometry] * how.target->size[to_];
    }
    const std::uint64_t word = link(offset, target, child.address != nullptr);
    store(out + offset, is_compact ? compact_word::of(word, child.count).bits : word);
  }
  if (!how.has_second_word()) return;
  for (std::size_t i = 0; i != count; ++i) {
    const block& child = table_[rows.children[i] + index];
    const size_word size = child.has(block::growable)
                               ? size_word::growing(child.count, child.capacity())
                               : size_word::fixed(child.count);
    store<std::uint64_t>(out + rows.offset[i] + at + sizeof(std::int64_t),
                         how.polymorphic ? child.site().choice : size.bits);
  }
}

/// An absent value is copied over itself, which saves a branch that would be mispredicted.
void element_writer::write_dense_choices(const elements& rows, const slot& member,
                                         std::uint32_t index, std::byte* out) const {
  for (std::size_t i = 0; i != rows.size; ++i) {
    const block& child = table_[rows.children[i] + index];
    std::byte* const at = out + rows.offset[i] + member.offset[to_];
    write_tag(at, child);
    std::byte* const value = at + member.site->payload;
    const std::uintptr_t from = blend(mask_if(both(child.count != 0, child.has(sends))),
                                      reinterpret_cast<std::uintptr_t>(child.address),
                                      reinterpret_cast<std::uintptr_t>(value));
    with_size(child.type().size[to_], [&](auto size) FERRY_INLINE_LAMBDA {
      std::memmove(value, reinterpret_cast<const void*>(from), size);
    });
  }
}

/// The slot is one of the type's blanks, and so is zero by now.
void element_writer::write_nested(const elements& rows, const slot& member, std::uint32_t index,
                                  std::byte* out) {
  const auto is_dense = [](const site& how) { return how.target->dense; };
  if (member.site->storage != storage::node &&
      std::ranges::all_of(std::span(member.site, member.site->alternatives), is_dense))
    return write_dense_choices(rows, member, index, out);
  elements values;
  values.type = nullptr;
  values.size = 0;
  for (std::size_t i = 0; i != rows.size; ++i) {
    const block& child = table_[rows.children[i] + index];
    const site& chosen = child.site();
    const std::uint64_t offset = rows.offset[i] + member.offset[to_];
    write_tag(out + offset, child);
    if (child.count == 0 || (!child.has(sends) && chosen.target->slots.empty())) continue;
    if (values.type != chosen.target && values.size != 0) {
      write(values, out);
      values.size = 0;
    }
    __builtin_prefetch(child.address);
    values.type = chosen.target;
    values.from[values.size] = child.address;
    values.offset[values.size] = offset + chosen.payload;
    values.children[values.size++] = child.link;
  }
  if (values.size != 0) write(values, out);
}

}  // namespace ferry::detail
