#include <ferry/base/copy.h>
#include <ferry/format/header.h>
#include <ferry/pack/copy_runs.h>
#include <ferry/pack/links.h>
#include <ferry/pack/output.h>
#include <ferry/pack/place.h>
#include <ferry/pack/write.h>
#include <ferry/pack/write_nodes.h>
#include <ferry/pack/write_sheets.h>
#include <ferry/walk/columns.h>
#include <ferry/walk/reader.h>
#include <ferry/walk/sweep.h>

#include <algorithm>
#include <functional>

namespace ferry::detail {
namespace {

/// Elements of one type, and where each goes.
struct elements {
  const layout* type;
  std::size_t size;
  const std::byte* from[column_length];
  std::uint64_t offset[column_length];
  std::uint32_t children[column_length];
};

/// One thread's share of the writing.
class writer {
 public:
  writer(const table& records, std::byte* out, std::uintptr_t device_address, bool streaming)
      : table_(records),
        out_(out),
        device_address_(device_address),
        arrays_(streaming),
        structs_(streaming) {}

  FERRY_INLINE void add(const piece& work) {
    const block& record = table_[work.record];
    const layout& type = record.type();
    const std::uint64_t size = type.size[to_];
    std::byte* const start = out_ + record.offset;
    if (type.dense && work.first == 0 && work.last == record.count && record.gap == 0)
      return arrays_.add({start, record.address, record.count * size});
    const std::uint64_t filled = std::clamp(record.count, work.first, work.last);
    const std::uint64_t gap = work.first == 0 ? record.gap : 0;
    const std::uint64_t rest = (work.last - filled) * size;
    if (!type.dense) {
      if (gap != 0) zero_bytes(start - gap, gap);
      const bool is_long =
          filled - work.first >= column_length / 4 && size <= output_stream::most_reserved / 4;
      if (is_long && type.pointer_free) {
        copy_and_blank(record, work.first, filled);
      } else {
        add_elements(record, work.first, filled);
      }
      if (rest != 0) zero_bytes(start + filled * size, rest);
      return;
    }
    arrays_.add({start + work.first * size, record.address + work.first * size,
                 (filled - work.first) * size, few_zeros(start - gap, gap),
                 few_zeros(start + filled * size, rest)});
  }

  void finish() {
    lanes_.flush_all(std::bind_front(&writer::write_queue, this));
    arrays_.finish();
    structs_.finish();
  }

 private:
  /// Returns `size` if a copy can take these zeros along. Otherwise it writes them, and returns 0.
  FERRY_INLINE static std::uint32_t few_zeros(std::byte* start, std::uint64_t size) {
    if (size <= copy_order::most_zeros) return size;
    std::memset(start, 0, size);
    return 0;
  }

  /// For elements that are the same on both sides but for their blanks.
  void copy_and_blank(const block& record, std::uint64_t first, std::uint64_t last) {
    const layout& type = record.type();
    const std::uint64_t size = type.size[to_];
    const std::uint64_t most = output_stream::most_reserved / 4 / size * size;
    for (std::uint64_t at = first * size; at < last * size; at += most) {
      const std::uint64_t bytes = std::min(most, last * size - at);
      std::byte* const out = structs_.reserve(out_ + record.offset + at, bytes);
      for (std::uint64_t line = 0; line < bytes; line += 64)
        prefetch_at(record.address, at + prefetch_distance + line);
      std::memcpy(out, record.address + at, bytes);
      write_blanks(type, [&](auto visit) FERRY_INLINE_LAMBDA {
        for (std::byte* to = out; to != out + bytes; to += size) visit(to, nullptr);
      });
    }
  }

  template <class EachRow>
  FERRY_INLINE void write_blanks(const layout& type, EachRow each_row) const {
    for (const run& blank : type.blanks[to_]) {
      with_size(blank.size, [&, at = blank.offset[to_]](auto size) FERRY_INLINE_LAMBDA {
        each_row([&](std::byte* to, const std::byte*)
                     FERRY_INLINE_LAMBDA { zero_bytes(to + at, size); });
      });
    }
  }

  FERRY_INLINE void add_elements(const block& record, std::uint64_t first, std::uint64_t last) {
    const layout& type = record.type();
    const auto write_all = std::bind_front(&writer::write_queue, this);
    elements& queue = lanes_.of(type, write_all);
    const measure step = {type.size[host_geometry], type.size[to_]};
    const std::size_t most = step[1] <= output_stream::most_reserved / column_length
                                 ? column_length
                                 : std::max<std::size_t>(output_stream::most_reserved / step[1], 1);
    const std::uint32_t slots = type.slots.size();
    const std::byte* from = record.address + first * step[0];
    std::uint64_t offset = record.offset + first * step[1];
    std::uint32_t child = record.link + first * slots;
    const bool is_long = last - first > column_length;
    __builtin_prefetch(from);
    __builtin_prefetch(from + step[0] - 1);
    while (first != last) {
      std::size_t row = queue.size;
      queue.size += std::min<std::uint64_t>(most - row, last - first);
      first += queue.size - row;
      for (const std::size_t end = queue.size; row != end;
           ++row, from += step[0], offset += step[1], child += slots) {
        if (is_long) __builtin_prefetch(from + prefetch_distance);
        queue.from[row] = from;
        queue.offset[row] = offset;
        queue.children[row] = child;
      }
      if (queue.size == most) lanes<elements>::flush(queue, write_all);
    }
  }

  void write_queue(const elements& queue) {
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
  void write(const elements& rows, std::byte* out) {
    const auto each_row = [&, count = rows.size](auto visit) FERRY_INLINE_LAMBDA {
      for (std::size_t i = 0; i != count; ++i) visit(out + rows.offset[i], rows.from[i]);
    };
    write_blanks(*rows.type, each_row);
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

  void write_links(const elements& rows, const slot& member, std::uint32_t index, std::byte* out) {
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
      if (is_cursor && child.state > state::empty)
        target += cursor_offset(rows.children[i] + index);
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

  std::uint64_t cursor_offset(std::uint32_t child) const {
    return reader(table_).cursor(child) * table_[child].type().size[to_];
  }

  FERRY_INLINE static void write_tag(std::byte* at, const block& value) {
    const site& chosen = value.site();
    if (chosen.storage == storage::choice)
      store<std::uint8_t>(at, chosen.optional ? value.count : chosen.choice);
  }

  /// An absent value is copied over itself, which saves a branch that would be mispredicted.
  void write_dense_choices(const elements& rows, const slot& member, std::uint32_t index,
                           std::byte* out) const {
    for (std::size_t i = 0; i != rows.size; ++i) {
      const block& child = table_[rows.children[i] + index];
      std::byte* const at = out + rows.offset[i] + member.offset[to_];
      write_tag(at, child);
      std::byte* const value = at + member.site->payload;
      const std::uintptr_t from = choose(both(child.count != 0, child.has(sends)),
                                         reinterpret_cast<std::uintptr_t>(child.address),
                                         reinterpret_cast<std::uintptr_t>(value));
      with_size(child.type().size[to_], [&](auto size) FERRY_INLINE_LAMBDA {
        std::memmove(value, reinterpret_cast<const void*>(from), size);
      });
    }
  }

  /// The slot is one of the type's blanks, and so is zero by now.
  void write_nested(const elements& rows, const slot& member, std::uint32_t index, std::byte* out) {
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

  const table& table_;
  std::byte* out_;
  std::uintptr_t device_address_;
  geometry to_ = table_.arena_geometry;
  copy_queue<false, output_stream> arrays_;
  output_stream structs_;
  lanes<elements> lanes_;
};

/// The elements of a block that are written with it: all that are not left to sheets or nodes.
FERRY_INLINE piece all_of(const table& records, std::uint32_t i) {
  const block& record = records[i];
  return {i, records.has_brief_slots(record) ? record.count : 0, units_of(record), 0};
}

/// Those of them that lie in a window.
piece clipped(const table& records, std::uint32_t i, byte_range within) {
  const block& record = records[i];
  const std::uint64_t size = record.type().size[records.arena_geometry];
  piece part = all_of(records, i);
  if (record.offset + part.last * size > within.end)
    part.last = (within.end - record.offset) / size;
  if (record.offset < within.begin)
    part.first = std::max(part.first, (within.begin - record.offset) / size);
  part.first = std::min(part.first, part.last);
  return part;
}

}  // namespace

void write_blocks(const table& records, const window& part, bool is_whole, std::byte* out,
                  std::uintptr_t device_address) {
  const std::uint64_t bytes = part.end - part.begin;
  // A device reads what is in no cache fastest. The host would rather find a modest arena in its
  // own.
  constexpr std::uint64_t least_streamed_to_device = 256 << 10;
  const bool streaming =
      bytes >= (device_address != 0 ? least_streamed_to_device : streaming_threshold);
  auto* const origin =
      reinterpret_cast<std::byte*>(reinterpret_cast<std::uintptr_t>(out) - part.begin);
  const auto weigh = [&records, part, is_whole](std::uint32_t i) FERRY_INLINE_LAMBDA {
    const piece all = is_whole ? all_of(records, i) : clipped(records, i, {part.begin, part.end});
    weight result = copy_weight(records[i].type(), all.last - all.first);
    result.first = all.first;
    return result;
  };
  const auto sent = records_where(records, [end = part.end](const block& record) {
    return both(is_placed(record), record.offset < end);
  });
  const std::uint64_t record_bytes = bytes - std::min(bytes, records.brief_bytes);
  const auto shares =
      is_whole && !records.upload_costs.starts.empty()
          ? sweeper(records.threads, part.records, records.upload_costs, weigh, sent)
          : sweeper(records.threads, part.records, record_bytes, weigh, sent);
  shares.run([&](auto each) {
    writer mine(records, origin, device_address, streaming);
    each([&](const piece& work) FERRY_INLINE_LAMBDA { mine.add(work); });
    mine.finish();
  });
  if (!records.is_brief()) return;
  write_sheets(records, {part.begin, part.end}, origin, device_address, streaming);
  write_nodes(records, {part.begin, part.end}, origin, device_address, streaming);
}

}  // namespace ferry::detail
