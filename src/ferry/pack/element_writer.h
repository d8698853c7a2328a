#pragma once

#include <ferry/pack/output.h>
#include <ferry/walk/columns.h>
#include <ferry/walk/lanes.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace ferry::detail {

/// Writes elements that are not dense, a column at a time: their members, blanks and links. Their
/// slots must have records. One thread uses one.
class element_writer {
 public:
  /// `origin` is where offset 0 would be.
  element_writer(const table& records, std::byte* origin, std::uintptr_t device_address,
                 bool streaming)
      : table_(records), out_(origin), device_address_(device_address), structs_(streaming) {}

  FERRY_INLINE void add(const block& record, std::uint64_t first, std::uint64_t last) {
    const layout& type = record.type();
    if (last - first >= column_length / 4 && type.pointer_free && type.size[to_] <= longest_copy)
      return copy_and_blank(record, first, last);
    queue_elements(record, first, last);
  }

  void finish() {
    lanes_.flush_all(std::bind_front(&element_writer::write_queue, this));
    structs_.finish();
  }

 private:
  static constexpr std::uint64_t longest_copy = output_stream::most_reserved / 4;

  /// Elements of one type, and where each goes.
  struct elements {
    const layout* type;
    std::size_t size;
    const std::byte* from[column_length];
    std::uint64_t offset[column_length];
    std::uint32_t children[column_length];
  };

  FERRY_INLINE void queue_elements(const block& record, std::uint64_t first, std::uint64_t last) {
    const layout& type = record.type();
    const auto write_all = std::bind_front(&element_writer::write_queue, this);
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

  void copy_and_blank(const block& record, std::uint64_t first, std::uint64_t last);
  void write_queue(const elements& queue);
  void write(const elements& rows, std::byte* out);
  void write_links(const elements& rows, const slot& member, std::uint32_t index, std::byte* out);
  void write_dense_choices(const elements& rows, const slot& member, std::uint32_t index,
                           std::byte* out) const;
  void write_nested(const elements& rows, const slot& member, std::uint32_t index, std::byte* out);

  const table& table_;
  std::byte* out_;
  std::uintptr_t device_address_;
  geometry to_ = table_.arena_geometry;
  output_stream structs_;
  lanes<elements> lanes_;
};

}  // namespace ferry::detail
