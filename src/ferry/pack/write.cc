#include <ferry/base/copy.h>
#include <ferry/pack/element_writer.h>
#include <ferry/pack/output.h>
#include <ferry/pack/place.h>
#include <ferry/pack/write.h>
#include <ferry/pack/write_nodes.h>
#include <ferry/pack/write_sheets.h>
#include <ferry/walk/sweep.h>

#include <algorithm>

namespace ferry::detail {
namespace {

/// One thread's share of the writing.
class writer {
 public:
  writer(const table& records, std::byte* out, std::uintptr_t device_address, bool streaming)
      : table_(records),
        out_(out),
        arrays_(streaming),
        structs_(records, out, device_address, streaming) {}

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
      structs_.add(record, work.first, filled);
      if (rest != 0) zero_bytes(start + filled * size, rest);
      return;
    }
    arrays_.add({start + work.first * size, record.address + work.first * size,
                 (filled - work.first) * size, few_zeros(start - gap, gap),
                 few_zeros(start + filled * size, rest)});
  }

  void finish() {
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

  const table& table_;
  std::byte* out_;
  geometry to_ = table_.arena_geometry;
  copy_queue<false, output_stream> arrays_;
  element_writer structs_;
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
