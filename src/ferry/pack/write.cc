#include <ferry/format/header.h>
#include <ferry/pack/place.h>
#include <ferry/pack/write.h>
#include <ferry/walk/columns.h>
#include <ferry/walk/copy.h>
#include <ferry/walk/reader.h>
#include <ferry/walk/sweep.h>

#include <algorithm>

namespace ferry::detail {
namespace {

/// Elements of one type, and where each goes.
struct elements {
  const layout* type = nullptr;
  std::size_t size = 0;
  const std::byte* from[column_length];
  std::uint64_t offset[column_length];
  std::uint32_t children[column_length];
};

/// One thread's share of the writing.
class writer {
 public:
  writer(const table& records, std::byte* out, std::uintptr_t device_address, bool streaming)
      : table_(records), out_(out), device_address_(device_address), arrays_(streaming) {}

  FERRY_INLINE void add(const piece& work) {
    const block& record = table_[work.record];
    const layout& type = record.type();
    const std::uint64_t size = type.size[to_];
    std::byte* const start = out_ + record.offset;
    if (record.gap != 0 && work.first == 0) zero_bytes(start - record.gap, record.gap);

    const std::uint64_t filled = std::clamp(record.count, work.first, work.last);
    if (type.dense) {
      arrays_.add(start + work.first * size, record.address + work.first * size, (filled - work.first) * size);
    } else {
      add_elements(record, work.first, filled);
    }
    if (filled != work.last) zero_bytes(start + filled * size, (work.last - filled) * size);
  }

  FERRY_INLINE void add(const leaf& next, const leaf_kind& kind) {
    std::byte* const start = out_ + next.offset;
    const std::uint64_t bytes = next.count * kind.size;
    if (next.gap != 0) zero_bytes(start - next.gap, next.gap);
    arrays_.add(start, next.address, bytes);
    if (kind.terminator != 0) zero_bytes(start + bytes, kind.terminator);
  }

  void finish() {
    flush();
    arrays_.finish();
  }

 private:
  FERRY_INLINE void add_elements(const block& record, std::uint64_t first, std::uint64_t last) {
    const layout& type = record.type();
    if (&type != queue_.type) {
      flush();
      queue_.type = &type;
    }
    const measure step = {type.size[host_geometry], type.size[to_]};
    const std::uint32_t slots = type.slots.size();
    const std::byte* from = record.address + first * step[0];
    std::uint64_t offset = record.offset + first * step[1];
    std::uint32_t child = record.link + first * slots;
    __builtin_prefetch(from);
    __builtin_prefetch(from + step[0] - 1);
    while (first != last) {
      std::size_t row = queue_.size;
      queue_.size += std::min<std::uint64_t>(column_length - row, last - first);
      first += queue_.size - row;
      for (const std::size_t end = queue_.size; row != end; ++row, from += step[0], offset += step[1], child += slots) {
        queue_.from[row] = from;
        queue_.offset[row] = offset;
        queue_.children[row] = child;
      }
      if (queue_.size == column_length) flush();
    }
  }

  void flush() {
    if (queue_.size != 0) write(queue_);
    queue_.size = 0;
  }

  void write(const elements& rows) {
    std::byte* const out = out_;
    const std::size_t count = rows.size;
    for (const run& blank : rows.type->blanks[to_]) {
      with_size(blank.size, [&, at = blank.offset[to_]](auto size) FERRY_INLINE_LAMBDA {
        for (std::size_t i = 0; i != count; ++i) zero_bytes(out + rows.offset[i] + at, size);
      });
    }
    for (const run& bytes : rows.type->runs) {
      if ((bytes.travels & sends) == 0) continue;
      with_size(bytes.size, [&, to = bytes.offset[to_], from = bytes.offset[host_geometry]](auto size) FERRY_INLINE_LAMBDA {
        for (std::size_t i = 0; i != count; ++i) copy_bytes(out + rows.offset[i] + to, rows.from[i] + from, size);
      });
    }
    std::uint32_t index = 0;
    for (const slot& member : rows.type->slots) {
      if (member.site->nested()) {
        write_nested(rows, member, index++);
      } else {
        write_links(rows, member, index++);
      }
    }
  }

  void write_links(const elements& rows, const slot& member, std::uint32_t index) {
    const site& how = *member.site;
    std::byte* const out = out_;
    const std::uint64_t at = member.offset[to_];
    const std::size_t count = rows.size;
    const bool is_native = to_ == host_geometry;
    const bool is_cursor = how.shape == shape::into;
    const std::uint64_t base = is_native ? device_address_ : 0;
    const std::uint64_t own_offset = is_native ? 0 : ~std::uint64_t{0};
    const std::uint64_t null = is_native ? 0 : null_offset;
    for (std::size_t i = 0; i != count; ++i) {
      const block child = table_.child(rows.children[i] + index, how);
      const std::uint64_t offset = rows.offset[i] + at;
      std::uint64_t target = choose(child.state > state::empty, child.offset, empty_target);
      if (child.state == state::duplicate) target = table_.offset_of(child.link);
      if (is_cursor && child.state > state::empty) target += cursor_offset(rows.children[i] + index);
      store(out + offset, choose(child.address != nullptr, base + target - (offset & own_offset), null));
    }
    if (how.shape != shape::unstated && !how.polymorphic) return;
    for (std::size_t i = 0; i != count; ++i) {
      const block child = table_.child(rows.children[i] + index, how);
      const size_word size = child.has(block::growable) ? size_word::growing(child.count, child.capacity())
                                                        : size_word::fixed(child.count);
      store<std::uint64_t>(out + rows.offset[i] + at + sizeof(std::int64_t),
                           how.polymorphic ? child.site().choice : size.bits);
    }
  }

  std::uint64_t cursor_offset(std::uint32_t child) const {
    return reader(table_).cursor(child) * table_[child].type().size[to_];
  }

  /// The slot is one of the type's blanks, and so is zero by now.
  void write_nested(const elements& rows, const slot& member, std::uint32_t index) {
    elements values;
    for (std::size_t i = 0; i != rows.size; ++i) {
      const block& child = table_[rows.children[i] + index];
      const site& chosen = child.site();
      const std::uint64_t offset = rows.offset[i] + member.offset[to_];
      if (chosen.storage == storage::choice) {
        store<std::uint8_t>(out_ + offset, chosen.optional ? child.count : chosen.choice);
      }
      if (child.count == 0 || (!child.has(sends) && chosen.target->slots.empty())) continue;
      if (values.type != chosen.target && values.size != 0) {
        write(values);
        values.size = 0;
      }
      __builtin_prefetch(child.address);
      values.type = chosen.target;
      values.from[values.size] = child.address;
      values.offset[values.size] = offset + chosen.payload;
      values.children[values.size++] = child.link;
    }
    if (values.size != 0) write(values);
  }

  const table& table_;
  std::byte* out_;
  std::uintptr_t device_address_;
  geometry to_ = table_.arena_geometry;
  copy_queue<false> arrays_;
  elements queue_;
};

}  // namespace

void write_blocks(const table& records, const window& part, std::byte* out, std::uintptr_t device_address) {
  const geometry in = records.arena_geometry;
  // The elements of a block that lie in the window. Nearly always that is all of them.
  const auto inside = [&records, part, in](std::uint32_t i) FERRY_INLINE_LAMBDA {
    const block& record = records[i];
    const std::uint64_t size = record.type().size[in];
    piece all{i, 0, units_of(record), 0};
    if (record.offset + all.last * size > part.end) all.last = (part.end - record.offset) / size;
    if (record.offset < part.begin) all.first = std::min(all.last, (part.begin - record.offset) / size);
    return all;
  };
  const auto weigh = [&](std::uint32_t i) FERRY_INLINE_LAMBDA {
    const piece all = inside(i);
    return copy_weight(records[i].type(), all.last - all.first);
  };
  const auto is_sent = [end = part.end](const block& record) { return both(is_placed(record), record.offset < end); };
  const std::uint64_t bytes = part.end - part.begin;
  auto* const origin = reinterpret_cast<std::byte*>(reinterpret_cast<std::uintptr_t>(out) - part.begin);
  sweeper(records.threads, part.records, bytes - std::min(bytes, leaf_bytes(records)) + 32 * records.leaves.size(), weigh, records_where(records, is_sent)).run([&](auto each) {
    writer mine(records, origin, device_address, bytes >= streaming_threshold);
    each([&](const piece& work) FERRY_INLINE_LAMBDA {
      const std::uint64_t skipped = inside(work.record).first;
      mine.add({work.record, skipped + work.first, skipped + work.last, 0});
    });
    mine.finish();
  });
  leaf_sweeper(records).run([&](auto each) {
    writer mine(records, origin, device_address, bytes >= streaming_threshold);
    each([&, end = part.end](const leaf& next, const leaf_kind& kind) FERRY_INLINE_LAMBDA {
      if (next.count != 0 && next.offset < end) mine.add(next, kind);
    });
    mine.finish();
  });
}

}  // namespace ferry::detail
