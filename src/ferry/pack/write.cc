#include <ferry/format/header.h>
#include <ferry/pack/place.h>
#include <ferry/pack/write.h>
#include <ferry/walk/copy.h>
#include <ferry/walk/reader.h>
#include <ferry/walk/sweep.h>

#include <algorithm>

namespace ferry::detail {
namespace {

/// One thread's share of the writing.
class writer {
 public:
  writer(const table& records, std::byte* out, std::uintptr_t device_address, bool streaming)
      : table_(records), out_(out), device_address_(device_address), streaming_(streaming) {}

  FERRY_INLINE void write(const piece& work) {
    const block& record = table_[work.record];
    const layout& type = record.type();
    const std::uint64_t size = type.size[to_];
    std::byte* const start = out_ + record.offset;
    if (work.first == 0 && record.gap != 0) zero(start - record.gap, record.gap);

    const std::uint64_t filled = std::clamp(record.count, work.first, work.last);
    if (type.dense) {
      copy_bytes(start + work.first * size, record.address + work.first * size,
                 (filled - work.first) * size, streaming_);
    } else {
      write_elements(work.record, work.first, filled);
    }
    if (filled != work.last) zero(start + filled * size, (work.last - filled) * size);
  }

 private:
  FERRY_INLINE static void zero(std::byte* start, std::uint64_t size) {
    static constexpr std::byte zeros[32] = {};
    if (size <= sizeof(zeros)) return copy_bytes(start, zeros, size);
    std::memset(start, 0, size);
  }

  /// Zeroes a stretch that fits in the cache, for the padding's sake, and then fills it.
  FERRY_INLINE void write_elements(std::uint32_t index, std::uint64_t first, std::uint64_t last) {
    const block& record = table_[index];
    const layout& type = record.type();
    const std::uint64_t size = type.size[to_];
    while (first != last) {
      const std::uint64_t end = (last - first) * size <= 4096 ? last : first + (4095 + size) / size;
      zero(out_ + record.offset + first * size, (end - first) * size);
      for (; first != end; ++first) {
        write_element({record.address + first * type.size[host_geometry], &type, first, index},
                      record.offset + first * size, record.link + first * type.slots.size());
      }
    }
  }

  FERRY_INLINE void write_element(const frame& element, std::uint64_t offset, std::uint32_t child) {
    for (const run& bytes : element.type->runs) {
      if ((bytes.travels & sends) == 0) continue;
      copy_bytes(out_ + offset + bytes.offset[to_], element.element + bytes.offset[host_geometry], bytes.size);
    }
    for (const slot& member : element.type->slots) {
      write_slot(element, member, offset + member.offset[to_], child++);
    }
  }

  FERRY_INLINE void write_slot(const frame& element, const slot& member, std::uint64_t offset,
                               std::uint32_t child) {
    const block& record = table_[child];
    const site& chosen = record.site();
    if (chosen.nested()) return write_nested(child, offset);

    std::uint64_t target = empty_target;
    if (record.state > state::empty) target = table_.offset_of(child);
    if (chosen.shape == shape::into && record.state > state::empty) {
      const extent array{record.address, record.count, record.capacity(), 1, &chosen};
      target += reader(table_).cursor(element, member, array) * chosen.target->size[to_];
    }
    if (to_ == host_geometry) {
      store<std::uintptr_t>(out_ + offset, record.address != nullptr ? device_address_ + target : 0);
      return;
    }
    store<std::int64_t>(out_ + offset, record.address != nullptr ? target - offset : null_offset);
    if (chosen.shape == shape::unstated) {
      store(out_ + offset + sizeof(std::int64_t),
            record.has(block::growable) ? size_word::growing(record.count, record.capacity())
                                        : size_word::fixed(record.count));
    } else if (chosen.polymorphic) {
      store<std::uint64_t>(out_ + offset + sizeof(std::int64_t), chosen.choice);
    }
  }

  void write_nested(std::uint32_t index, std::uint64_t offset) {
    const block& record = table_[index];
    const site& chosen = record.site();
    if (chosen.storage == storage::choice) {
      store<std::uint8_t>(out_ + offset, chosen.optional ? record.count : chosen.choice);
    }
    if (record.count == 0 || (!record.has(sends) && chosen.target->slots.empty())) return;
    write_element({record.address, chosen.target, 0, index}, offset + chosen.payload, record.link);
  }

  const table& table_;
  std::byte* out_;
  std::uintptr_t device_address_;
  bool streaming_;
  geometry to_ = table_.arena_geometry;
};

}  // namespace

void write_blocks(const table& records, std::byte* out, std::uint64_t end, std::uintptr_t device_address) {
  const auto weigh = [&records, end](std::uint32_t i) {
    const block& record = records[i];
    if (record.state != state::placed || record.offset >= end) return weight{};
    return copy_weight(record.type(), units_of(record));
  };
  const bool streaming = end >= streaming_threshold;
  sweeper(records.threads, records.size(), end, weigh).run([&](auto each) {
    writer share(records, out, device_address, streaming);
    each([&](const piece& work) {
      prefetch_ahead<false>(records, work.record);
      share.write(work);
    });
    if (streaming) finish_streaming();
  });
}

}  // namespace ferry::detail
