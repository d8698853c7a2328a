#include <ferry/base/parallel.h>
#include <ferry/format/error.h>
#include <ferry/format/header.h>
#include <ferry/pack/place.h>
#include <ferry/walk/groups.h>
#include <ferry/walk/select.h>
#include <ferry/walk/sweep.h>

#include <algorithm>
#include <array>
#include <utility>

namespace ferry::detail {
namespace {

/// What placement needs to know of a block.
struct item {
  group where;
  std::uint64_t bytes;
  std::uint64_t alignment;
  std::uint64_t phase = 0;
  std::uint64_t unfilled = 0;
  std::uint64_t cost = 0;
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
  per_group<stretch> shares;
};

[[noreturn]] void throw_too_large() {
  throw error("arena", "it would be larger than the limit of 64 TiB", "check the counts");
}

/// Measures each chunk, gives each its start, and then goes through it again to assign offsets.
class placer {
 public:
  explicit placer(table& records) : table_(records) {
    std::uint32_t next = 0;
    const auto add = [&](std::uint32_t last) {
      chunks_.resize(chunks_.size() + 1);
      chunks_[chunks_.size() - 1].records = {std::exchange(next, last), last};
    };
    const auto add_up_to = [&](std::uint32_t last) {
      while (next != last) add(next + std::min(length_, last - next));
    };
    const std::size_t sheets = has_leaves() ? 0 : records.sheets.size();
    chunks_.reserve(records.size() / length_ + sheets + 2);
    for (const sheet& part : std::span(records.sheets).first(sheets)) {
      add_up_to(part.children.first);
      add(part.children.last);
    }
    if (!records.nodes && records.nodes_begin != 0) add_up_to(records.nodes_begin);
    add_up_to(records.size());
  }

  regions place(std::uint64_t start, std::uint64_t spare_bytes) {
    each_chunk([this](chunk& part) { measure(part); });
    result_.alignment = vector_alignment;
    end_ = start;
    lay_out(group::input);
    result_.download_begin = end_;
    lay_out(group::in_and_out);
    result_.blocks_end = result_.upload_end = end_;
    result_.unfilled_up = result_.unfilled;
    if (spare_bytes != 0) reserve_spare(spare_bytes);
    lay_out(group::output);
    result_.download_end = end_;
    lay_out(group::scratch);
    result_.size = end_;
    each_chunk([this](chunk& part) { assign(part); });
    if (has_leaves()) place_rows();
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

  bool has_leaves() const { return table_.leaves.size() != 0; }

  FERRY_INLINE item item_of(const block& record, geometry in) const {
    const layout& type = record.type();
    const std::uint64_t units = units_of(record);
    return {group_of(record),
            units * type.size[in],
            alignment_in(in, record),
            record.gap,
            record.spare * type.size[in],
            copy_weight(type, units - (table_.has_brief_slots(record) ? record.count : 0)).cost};
  }

  /// Calls `visit(record, item, share)` on a chunk's blocks. Most are in one group, whose share can
  /// then stay in registers.
  template <class Visit>
  FERRY_INLINE void each_block(chunk& part, Visit visit) const {
    const geometry in = table_.arena_geometry;
    group current = group::in_and_out;
    stretch share = part.shares[current];
    select(table_, part.records, is_placed, [&](std::uint32_t i) FERRY_INLINE_LAMBDA {
      const item next = item_of(table_[i], in);
      if (next.where != current) {
        part.shares[std::exchange(current, next.where)] = share;
        share = part.shares[current];
      }
      visit(table_[i], next, share);
    });
    part.shares[current] = share;
  }

  void place_rows() const {
    for (sheet& part : table_.sheets) {
      if (part.above == sheet::top) {
        table_.brief_bytes += part.rows * part.type->size[table_.arena_geometry];
        part.offset =
            table_[part.parent].offset + part.first * part.type->size[table_.arena_geometry];
      } else {
        part.offset =
            std::ranges::max(table_.sheets[part.above].shares, {}, &sheet_share::start).start;
      }
    }
  }

  void measure(chunk& part) const {
    part.shares = {};
    each_block(part, [](const block&, const item& next, stretch& share) FERRY_INLINE_LAMBDA {
      share.take(next);
      share.alignment = std::max(share.alignment, next.alignment);
      share.unfilled += next.unfilled;
      share.cost += next.cost;
      ++share.blocks;
    });
  }

  /// Appends some blocks, and returns where they start.
  std::uint64_t append(const stretch& share) {
    const std::uint64_t start = align_up(end_, share.alignment);
    end_ = start + share.cursor;
    if (end_ > max_bytes) throw_too_large();
    result_.alignment = std::max(result_.alignment, share.alignment);
    result_.blocks += share.blocks;
    result_.unfilled += share.unfilled;
    return start;
  }

  void lay_out(group which) {
    for (chunk& part : chunks_) {
      stretch& share = part.shares[which];
      if (share.blocks == 0) continue;
      share.previous_end = end_;
      share.cursor = append(share);
    }
    for (sheet& part : std::span(table_.sheets).first(has_leaves() ? table_.sheets.size() : 0)) {
      const tally& all = part.sizes[which];
      if (all.blocks == 0) continue;
      sheet_share& share = part.shares[which];
      share.begin = end_;
      share.start = append({all.end, 0, all.low_bits + 1, all.blocks, all.unfilled});
      share.end = end_;
      table_.brief_bytes += share.size();
    }
    if (table_.nodes && which == group_of_structs(table_.nodes->flow)) lay_out(*table_.nodes);
  }

  void lay_out(node_graph& graph) {
    const geometry in = table_.arena_geometry;
    const std::uint64_t count = graph.rest().last - graph.rest().first;
    graph.place.begin = end_;
    graph.place.start =
        count == 0 ? end_
                   : append({count * graph.type->size[in], 0, graph.type->alignment[in], count});
    graph.place.end = end_;
    table_.brief_bytes += (graph.size() - 1) * graph.type->size[in];
  }

  /// Spares the write a pass over the records, unless those of sheets or nodes make chunks uneven.
  void keep_upload_costs() {
    if ((!table_.sheets.empty() && !has_leaves()) || (table_.nodes_begin != 0 && !table_.nodes))
      return;
    weighed_chunks& costs = table_.upload_costs = {length_, {0}};
    for (const chunk& part : chunks_) {
      costs.starts.push_back(costs.starts.back() + part.shares[group::input].cost +
                             part.shares[group::in_and_out].cost);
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
    each_block(part, [](block& target, const item& next, stretch& share) FERRY_INLINE_LAMBDA {
      const placement found = share.take(next);
      target.offset = found.offset;
      target.gap = found.gap;
    });
  }

  table& table_;
  unsigned threads_ = table_.size() > 4096 ? table_.threads : 1;
  std::uint32_t length_ = std::clamp<std::uint32_t>(table_.full_size() / 256, 256, 4096);
  raw_vector<chunk> chunks_;
  std::uint64_t end_ = 0;
  regions result_;
};

}  // namespace

regions place(table& records, std::uint64_t start, std::uint64_t spare_bytes) {
  return placer(records).place(start, spare_bytes);
}

}  // namespace ferry::detail
