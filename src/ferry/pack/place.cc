#include <ferry/format/error.h>
#include <ferry/format/header.h>
#include <ferry/pack/place.h>
#include <ferry/walk/parallel.h>
#include <ferry/walk/select.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace ferry::detail {
namespace {

enum group : std::uint8_t { input, in_and_out, output, scratch, group_count };

/// Records are placed in chunks of a fixed length, so that offsets do not depend on the threads.
constexpr std::uint32_t chunk_length = 512;

/// Native kernels may read an array as float4.
constexpr std::uint64_t vector_alignment = 16;

/// One chunk's share of one group.
struct stretch {
  std::uint64_t start = 0;
  std::uint64_t previous_end = 0;
  std::uint64_t size = 0;
  std::uint64_t alignment = 1;
  std::uint64_t blocks = 0;
  std::uint64_t unfilled = 0;
};

using chunk = std::array<stretch, group_count>;

FERRY_INLINE group group_of(const block& record) {
  if (record.has(block::flow) && record.count != 0) [[likely]] return in_and_out;
  const bool starts_as_zero = record.count == 0 || (!record.has(sends) && record.type().slots.empty());
  if (starts_as_zero) return record.comes_back() ? output : scratch;
  return record.comes_back() ? in_and_out : input;
}

[[noreturn]] void throw_too_large() {
  throw error("arena", "it would be larger than the limit of 64 TiB", "check the counts");
}

class placer {
 public:
  explicit placer(table& records) : table_(records) {
    chunks_.resize((records.size() + chunk_length - 1) / chunk_length);
  }

  regions place(std::uint64_t start, std::uint64_t spare_bytes) {
    each_chunk([this](std::size_t c) { measure(c); });
    result_.alignment = vector_alignment;
    end_ = start;
    lay_out(input);
    result_.download_begin = end_;
    lay_out(in_and_out);
    result_.blocks_end = result_.upload_end = end_;
    result_.unfilled_up = result_.unfilled;
    if (spare_bytes != 0) reserve_spare(spare_bytes);
    lay_out(output);
    result_.download_end = end_;
    lay_out(scratch);
    result_.size = end_;
    each_chunk([this](std::size_t c) { assign(c); });

    run_ranges(table_.threads, table_.aliases.size(), 4096, [&](std::size_t first, std::size_t last) {
      for (const alias& next : std::span(table_.aliases).subspan(first, last - first)) {
        table_[next.record].offset += table_.offset_of(next.leader);
      }
    });
    return result_;
  }

 private:
  template <class Visit>
  void each_chunk(Visit visit) {
    run_ranges(table_.size() > 4096 ? table_.threads : 1, chunks_.size(), 1, [&](std::size_t first, std::size_t last) {
      for (std::size_t c = first; c != last; ++c) visit(c);
    });
  }

  /// Calls `visit(record, share)` on a chunk's blocks. Most are in one group, whose share can then
  /// stay in registers.
  template <class Visit>
  FERRY_INLINE void each_block(std::size_t c, chunk& shares, Visit visit) const {
    const auto first = static_cast<std::uint32_t>(c * chunk_length);
    group current = in_and_out;
    stretch share = shares[current];
    select(table_, {first, first + std::min(chunk_length, table_.size() - first)}, is_placed,
           [&](std::uint32_t i) FERRY_INLINE_LAMBDA {
             block& record = table_[i];
             if (const group wanted = group_of(record); wanted != current) {
               shares[std::exchange(current, wanted)] = share;
               share = shares[wanted];
             }
             visit(record, share);
           });
    shares[current] = share;
  }

  FERRY_INLINE std::uint64_t bytes_of(const block& record) const {
    return units_of(record) * record.type().size[table_.arena_geometry];
  }

  /// The first offset from `cursor` on that has the block's alignment and phase.
  FERRY_INLINE static std::uint64_t next_fit(std::uint64_t cursor, const block& record) {
    return cursor + ((record.gap - cursor) & (record.alignment() - 1));
  }

  void measure(std::size_t c) {
    const bool is_native = table_.arena_geometry == host_geometry;
    each_block(c, chunks_[c] = {}, [&](block& record, stretch& share) FERRY_INLINE_LAMBDA {
      if (is_native && record.alignment() < vector_alignment &&
          (record.site().shape != shape::one || record.count > 1)) {
        record.alignment_log = std::countr_zero(vector_alignment);
      }
      share.size = next_fit(share.size, record) + bytes_of(record);
      share.alignment = std::max(share.alignment, record.alignment());
      share.unfilled += record.spare * record.type().size[table_.arena_geometry];
      ++share.blocks;
    });
  }

  void lay_out(group which) {
    for (chunk& shares : chunks_) {
      stretch& share = shares[which];
      share.previous_end = end_;
      share.start = align_up(end_, share.alignment);
      end_ = share.start + share.size;
      if (end_ > max_bytes) throw_too_large();
      result_.alignment = std::max(result_.alignment, share.alignment);
      result_.blocks += share.blocks;
      result_.unfilled += share.unfilled;
    }
  }

  void reserve_spare(std::uint64_t bytes) {
    if (bytes > max_bytes - end_) throw_too_large();
    result_.spare = align_up(end_, sizeof(spare_header));
    result_.spare_size = sizeof(spare_header) + align_up(bytes, sizeof(spare_header));
    result_.upload_end = result_.spare + sizeof(spare_header);
    end_ = result_.spare + result_.spare_size;
  }

  void assign(std::size_t c) {
    each_block(c, chunks_[c], [&](block& record, stretch& share) FERRY_INLINE_LAMBDA {
      const std::uint64_t offset = next_fit(share.start, record);
      const std::uint64_t gap = offset - share.previous_end;
      share.start = share.previous_end = offset + bytes_of(record);
      record.offset = offset;
      record.gap = gap;
    });
  }

  table& table_;
  raw_vector<chunk> chunks_;
  std::uint64_t end_ = 0;
  regions result_;
};

}  // namespace

regions place(table& records, std::uint64_t start, std::uint64_t spare_bytes) {
  return placer(records).place(start, spare_bytes);
}

}  // namespace ferry::detail
