#include <ferry/base/copy.h>
#include <ferry/base/parallel.h>
#include <ferry/format/error.h>
#include <ferry/format/header.h>
#include <ferry/pack/place.h>
#include <ferry/walk/groups.h>
#include <ferry/walk/seeds.h>
#include <ferry/walk/select.h>
#include <ferry/walk/sweep.h>

#include <algorithm>
#include <array>
#include <utility>

namespace ferry::detail {
namespace {

/// One chunk's share of one group.
struct stretch {
  std::uint64_t size = 0;
  std::uint64_t alignment = 1;
  std::uint64_t blocks = 0;
  std::uint64_t unfilled = 0;
  std::uint64_t cost = 0;
  std::uint64_t start = 0;
  std::uint64_t gap = 0;  ///< Before `start`.
};

/// Records are placed in chunks that do not depend on the threads, so that offsets do not either.
struct chunk {
  wave records;
  per_group<stretch> shares;
  bool is_all_in_and_out;
};

[[noreturn]] void throw_too_large() {
  throw error("arena", "it would be larger than the limit of 64 TiB", "check the counts");
}

/// Places the blocks within each chunk, gives each chunk its start, and then adds that to its
/// blocks.
class placer {
 public:
  explicit placer(table& records) : table_(records) {
    const std::size_t sheets = has_leaves() ? 0 : records.sheets.size();
    const bool has_node_records = !records.nodes && records.nodes_begin != 0;
    const std::size_t most = records.size() / length_ + 2 * sheets + (has_node_records ? 2 : 1);
    if (most > 1) many_.reserve(most);
    chunks_ = {most > 1 ? many_.data() : &only_, 0};
    std::uint32_t next = 0;
    const auto add = [&](std::uint32_t last) {
      chunks_ = {chunks_.data(), chunks_.size() + 1};
      chunks_.back().records = {std::exchange(next, last), last};
    };
    const auto add_up_to = [&](std::uint32_t last) {
      while (next < last) add(next + std::min(length_, last - next));
    };
    for (const sheet& part : std::span(records.sheets).first(sheets)) {
      add_up_to(part.children.first);
      add(part.children.last);
    }
    if (has_node_records) add_up_to(records.nodes_begin);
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
    if (table_.nodes) place_seeds(table_);
    if (threads_ > 1) keep_upload_costs();

    if (!table_.aliases.empty()) place_aliases();
    return result_;
  }

 private:
  template <class Visit>
  void each_chunk(Visit visit) {
    if (chunks_.size() == 1) return visit(chunks_[0]);
    run_ranges(threads_, chunks_.size(), 1, [&](std::size_t first, std::size_t last) {
      for (std::size_t c = first; c != last; ++c) visit(chunks_[c]);
    });
  }

  bool has_leaves() const { return !table_.leaves.empty(); }

  /// Their records may be anywhere.
  void place_aliases() const {
    constexpr std::size_t ahead = 24;
    const std::span<const alias> all = table_.aliases;
    run_ranges(table_.threads, all.size(), 4096, [&](std::size_t first, std::size_t last) {
      for (std::size_t i = first; i != last; ++i) {
        const block* const later = &table_[all[std::min(i + ahead, last - 1)].record];
        prefetch_at<true>(reinterpret_cast<const std::byte*>(later), 2 * sizeof(std::uint64_t));
        table_[all[i].record].offset += table_.offset_of(all[i].leader);
      }
    });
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

  /// Most blocks are in one group, whose share can then stay in registers.
  void measure(chunk& part) const {
    const geometry in = table_.arena_geometry;
    group current = group::in_and_out;
    stretch share;
    part.shares = {};
    part.is_all_in_and_out = true;
    select(table_, part.records, is_placed, [&](std::uint32_t i) FERRY_INLINE_LAMBDA {
      block& record = table_[i];
      if (const group where = group_of(record); where != current) [[unlikely]] {
        part.shares[std::exchange(current, where)] = share;
        share = part.shares[current];
        part.is_all_in_and_out = false;
      }
      const layout& type = record.type();
      const std::uint64_t units = units_of(record);
      const std::uint64_t alignment = alignment_in(in, record);
      const std::uint64_t gap = (record.gap - share.size) & (alignment - 1);
      const std::uint64_t offset = share.size + gap;
      share.size = offset + units * type.size[in];
      share.alignment = std::max(share.alignment, alignment);
      share.unfilled += record.spare * type.size[in];
      if (threads_ > 1)
        share.cost +=
            copy_weight(type, units - (table_.has_brief_slots(record) ? record.count : 0)).cost;
      ++share.blocks;
      record.offset = offset;
      record.gap = gap;
    });
    part.shares[current] = share;
  }

  /// Appends some blocks, and returns where they start.
  std::uint64_t append(const stretch& share) {
    const std::uint64_t start = align_up(end_, share.alignment);
    end_ = start + share.size;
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
      share.gap = -end_ & (share.alignment - 1);
      share.start = append(share);
    }
    for (sheet& part : std::span(table_.sheets).first(has_leaves() ? table_.sheets.size() : 0)) {
      const tally& all = part.sizes[which];
      if (all.blocks == 0) continue;
      sheet_share& share = part.shares[which];
      share.begin = end_;
      share.start = append({all.end, all.low_bits + 1, all.blocks, all.unfilled});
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
                   : append({count * graph.type->size[in], graph.type->alignment[in], count});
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
    if (const stretch& only = part.shares[group::in_and_out]; part.is_all_in_and_out) {
      if (only.blocks == 0) return;
      const std::span all(&table_[part.records.first], part.records.last - part.records.first);
      std::ranges::find_if(all, is_placed)->gap += only.gap;
      for (block& record : all) record.offset += choose(is_placed(record), only.start, 0);
      return;
    }
    select(table_, part.records, is_placed, [&](std::uint32_t i) FERRY_INLINE_LAMBDA {
      block& record = table_[i];
      stretch& share = part.shares[group_of(record)];
      record.offset += share.start;
      if (share.gap != 0) record.gap += std::exchange(share.gap, 0);
    });
  }

  table& table_;
  unsigned threads_ = table_.size() > 4096 ? table_.threads : 1;
  std::uint32_t length_ = std::clamp<std::uint32_t>(table_.full_size() / 256, 256, 4096);
  chunk only_;  ///< Saves a small arena an allocation.
  raw_vector<chunk> many_;
  std::span<chunk> chunks_;
  std::uint64_t end_ = 0;
  regions result_;
};

}  // namespace

regions place(table& records, std::uint64_t start, std::uint64_t spare_bytes) {
  return placer(records).place(start, spare_bytes);
}

}  // namespace ferry::detail
