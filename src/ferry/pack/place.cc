#include <ferry/base/parallel.h>
#include <ferry/format/error.h>
#include <ferry/format/header.h>
#include <ferry/pack/place.h>
#include <ferry/walk/select.h>
#include <ferry/walk/sheets.h>
#include <ferry/walk/sweep.h>

#include <algorithm>
#include <array>
#include <utility>

namespace ferry::detail {
namespace {

enum group : std::uint8_t { input, in_and_out, output, scratch, group_count };

/// Native kernels may read an array as float4.
constexpr std::uint64_t vector_alignment = 16;

/// What placement needs to know of a block.
struct item {
  group where;
  std::uint64_t bytes;
  std::uint64_t alignment;
  std::uint64_t phase = 0;
  std::uint64_t unfilled = 0;
  std::uint64_t cost = 0;
};

/// The same for all the leaves of one slot.
struct leaf_item {
  group where;
  std::uint64_t alignment;
  std::uint64_t size;
  std::uint64_t terminator;
};

struct placement {
  std::uint64_t offset;
  std::uint64_t gap;
};

/// One chunk's share of one group.
struct stretch {
  std::uint64_t cursor = 0;
  std::uint64_t previous_end = 0;
  std::uint64_t alignment = 1;
  std::uint64_t blocks = 0;
  std::uint64_t unfilled = 0;
  std::uint64_t cost = 0;

  FERRY_INLINE placement take(const item& next) {
    const std::uint64_t offset = cursor + ((next.phase - cursor) & (next.alignment - 1));
    const std::uint64_t gap = offset - previous_end;
    cursor = previous_end = offset + next.bytes;
    return {offset, gap};
  }
};

/// Records are placed in chunks that do not depend on the threads, so that offsets do not either.
struct chunk {
  wave records;
  const sheet* leaves;  ///< Null unless the records are leaves.
  std::array<stretch, group_count> shares;
};

FERRY_INLINE group group_of(const block& record) {
  if (record.has(block::flow) && record.count != 0) [[likely]]
    return in_and_out;
  const bool starts_as_zero =
      record.count == 0 || (!record.has(sends) && record.type().slots.empty());
  if (starts_as_zero) return record.comes_back() ? output : scratch;
  return record.comes_back() ? in_and_out : input;
}

[[noreturn]] void throw_too_large() {
  throw error("arena", "it would be larger than the limit of 64 TiB", "check the counts");
}

/// Measures each chunk, gives each its start, and then goes through it again to assign offsets.
class placer {
 public:
  explicit placer(table& records) : table_(records) {
    const std::uint32_t end = records.size() + records.leaves.size();
    const std::uint32_t length = std::clamp(end / 256, 256U, 4096U);
    std::uint32_t next = 0;
    const auto add = [&](std::uint32_t last, const sheet* leaves) {
      chunks_.resize(chunks_.size() + 1);
      chunk& added = chunks_[chunks_.size() - 1];
      added.records = {std::exchange(next, last), last};
      added.leaves = leaves;
    };
    const auto add_up_to = [&](std::uint32_t last) {
      while (next != last) add(next + std::min(length, last - next), nullptr);
    };
    chunks_.reserve(end / length + records.sheets.size() + 1);
    for (const sheet& part : records.sheets) {
      add_up_to(part.children.first);
      add(part.children.last, records.leaves.size() != 0 ? &part : nullptr);
    }
    add_up_to(end);
    length_ = length;
    threads_ = end > 4096 ? records.threads : 1;
  }

  regions place(std::uint64_t start, std::uint64_t spare_bytes) {
    each_chunk([this](chunk& part) { measure(part); });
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
    if (end_ > leaf::most_offset) {
      spell_out(table_);
      for (chunk& part : chunks_) part.leaves = nullptr;
    }
    each_chunk([this](chunk& part) { assign(part); });
    if (threads_ > 1) keep_upload_costs();

    run_ranges(table_.threads, table_.aliases.size(), 4096,
               [&](std::size_t first, std::size_t last) {
                 for (const alias& next : std::span(table_.aliases).subspan(first, last - first)) {
                   table_[next.record].offset += table_.offset_of(next.leader);
                 }
               });
    return result_;
  }

 private:
  template <class Visit>
  void each_chunk(Visit visit) {
    run_ranges(threads_, chunks_.size(), 1, [&](std::size_t first, std::size_t last) {
      for (std::size_t c = first; c != last; ++c) visit(chunks_[c]);
    });
  }

  FERRY_INLINE item item_of(const block& record, geometry in) const {
    const site& how = record.site();
    const std::uint64_t size = how.target->size[in];
    const bool is_native_array =
        in == host_geometry && (how.shape != shape::one || record.count > 1);
    return {group_of(record),
            units_of(record) * size,
            std::max(record.alignment(), is_native_array ? vector_alignment : 1),
            record.gap,
            record.spare * size,
            copy_weight(*how.target, units_of(record)).cost};
  }

  /// Calls `visit(record or leaf, item, share)` on a chunk's blocks. Most are in one group, whose
  /// share can then stay in registers.
  template <class Visit>
  FERRY_INLINE void each_block(chunk& part, Visit visit) const {
    const geometry in = table_.arena_geometry;
    group current = in_and_out;
    stretch share = part.shares[current];
    const auto offer = [&](auto& target, const item& next) FERRY_INLINE_LAMBDA {
      if (next.where != current) {
        part.shares[std::exchange(current, next.where)] = share;
        share = part.shares[current];
      }
      visit(target, next, share);
    };
    if (part.leaves == nullptr) {
      select(table_, part.records, is_placed, [&](std::uint32_t i) FERRY_INLINE_LAMBDA {
        offer(table_[i], item_of(table_[i], in));
      });
    } else {
      const leaf_kinds of_sheet(table_, *part.leaves);
      const std::span<const leaf_kind> kinds = of_sheet.all();
      std::array<leaf_item, most_leaf_slots> items;
      for (std::size_t s = 0; s != kinds.size(); ++s) {
        const item one = item_of(leaf{nullptr, 1, 0, 0}.as_record(kinds[s].model), in);
        items[s] = {one.where, one.alignment, kinds[s].size, kinds[s].terminator};
      }
      for_each_leaf(
          table_, *part.leaves, 0, part.records.last - part.records.first,
          std::span<const leaf_item>(items.data(), kinds.size()),
          [&](leaf& next, const leaf_item& kind) FERRY_INLINE_LAMBDA {
            if (next.count != 0)
              offer(next, {kind.where, next.count * kind.size + kind.terminator, kind.alignment});
          });
    }
    part.shares[current] = share;
  }

  void measure(chunk& part) const {
    part.shares = {};
    each_block(part, [](const auto&, const item& next, stretch& share) FERRY_INLINE_LAMBDA {
      share.take(next);
      share.alignment = std::max(share.alignment, next.alignment);
      share.unfilled += next.unfilled;
      share.cost += next.cost;
      ++share.blocks;
    });
  }

  void lay_out(group which) {
    for (chunk& part : chunks_) {
      stretch& share = part.shares[which];
      if (share.blocks == 0) continue;
      share.previous_end = end_;
      const std::uint64_t start = align_up(end_, share.alignment);
      end_ = start + std::exchange(share.cursor, start);
      if (end_ > max_bytes) throw_too_large();
      result_.alignment = std::max(result_.alignment, share.alignment);
      result_.blocks += share.blocks;
      result_.unfilled += share.unfilled;
    }
  }

  /// Spares the write a pass over the records, unless sheets make the chunks uneven.
  void keep_upload_costs() {
    if (!table_.sheets.empty() && table_.leaves.size() == 0) return;
    weighed_chunks& costs = table_.upload_costs = {length_, {0}};
    for (const chunk& part : chunks_) {
      if (part.leaves != nullptr) break;
      costs.starts.push_back(costs.starts.back() + part.shares[input].cost +
                             part.shares[in_and_out].cost);
    }
  }

  void reserve_spare(std::uint64_t bytes) {
    if (bytes > max_bytes - end_) throw_too_large();
    result_.spare = align_up(end_, sizeof(spare_header));
    result_.spare_size = sizeof(spare_header) + align_up(bytes, sizeof(spare_header));
    result_.upload_end = result_.spare + sizeof(spare_header);
    end_ = result_.spare + result_.spare_size;
  }

  void assign(chunk& part) const {
    each_block(part, [](auto& target, const item& next, stretch& share) FERRY_INLINE_LAMBDA {
      const placement found = share.take(next);
      target.offset = found.offset;
      target.gap = found.gap;
    });
  }

  table& table_;
  unsigned threads_;
  std::uint32_t length_;
  raw_vector<chunk> chunks_;
  std::uint64_t end_ = 0;
  regions result_;
};

}  // namespace

regions place(table& records, std::uint64_t start, std::uint64_t spare_bytes) {
  return placer(records).place(start, spare_bytes);
}

}  // namespace ferry::detail
