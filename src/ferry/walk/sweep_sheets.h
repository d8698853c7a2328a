#pragma once

#include <ferry/walk/sweep.h>
#include <ferry/walk/table.h>

#include <algorithm>
#include <cstdint>

// How the copying of sheets, in either direction, is shared among threads.

namespace ferry::detail {

inline byte_range common(byte_range a, byte_range b) {
  const std::uint64_t begin = std::max(a.begin, b.begin);
  return {begin, std::max(begin, std::min(a.end, b.end))};
}

/// Some of a sheet's rows, and some of the bytes of its leaves.
struct sheet_piece {
  const sheet* of;
  wave rows;
  per_group<byte_range> bytes;
};

/// Shares out what lies in a range of the arena, of a table's sheets if it has leaves.
class sheet_sweeper {
 public:
  sheet_sweeper(const table& records, byte_range within)
      : weigh_{&records, within},
        shares_(records.threads, !records.leaves.empty() ? records.sheets.size() : 0,
                std::min(within.size(), records.brief_bytes) + 16 * records.leaves.size(), weigh_) {
  }

  /// Here `each(visit)` calls `visit(sheet_piece)`.
  template <class Task>
  void run(Task task) const {
    if (weigh_.records->leaves.empty()) return;
    shares_.run([&](auto each) {
      task([&](auto visit) { each([&](const piece& work) { visit(piece_of(work)); }); });
    });
  }

 private:
  struct weigher {
    sheet_piece all_of(std::uint32_t index) const {
      const sheet& part = records->sheets[index];
      const std::uint64_t size = part.type->size[records->arena_geometry];
      const byte_range rows = common({part.offset, part.offset + part.rows * size}, within);
      sheet_piece all{&part, {0, 0}, {}};
      if (rows.size() == part.rows * size) {
        all.rows.last = part.rows;
      } else if (rows.size() != 0) {
        all.rows = {static_cast<std::uint32_t>((rows.begin - part.offset) / size),
                    static_cast<std::uint32_t>((rows.end - part.offset) / size)};
      }
      for (const group which : all_groups) {
        // What pointers lead to are the rows of the sheet below.
        const sheet_share& share = part.shares[which];
        all.bytes[which] =
            common({share.begin, part.filled != 0 ? share.start : share.end}, within);
      }
      return all;
    }

    /// Every piece of a sheet goes through all its leaves, so only a sheet of long ones is split.
    weight operator()(std::uint32_t index) const {
      constexpr std::uint64_t long_leaf_bytes = 512;
      const sheet_piece all = all_of(index);
      const std::uint64_t leaves = all.of->children.last - all.of->children.first;
      std::uint64_t bytes = 0;
      for (const byte_range& range : all.bytes) bytes += range.size();
      const std::uint64_t cost = bytes + (all.rows.last - all.rows.first) * all.of->type->copy_cost;
      return {bytes > long_leaf_bytes * leaves ? bytes : 1, cost != 0 ? cost + 16 * leaves : 0};
    }

    const table* records;
    byte_range within;
  };

  sheet_piece piece_of(const piece& work) const {
    sheet_piece part = weigh_.all_of(work.record);
    const std::uint64_t units = weigh_(work.record).units;
    if (work.last - work.first == units) return part;
    if (work.first != 0) part.rows = {0, 0};
    for (byte_range& range : part.bytes) {
      range = {range.begin + share(range.size(), work.first, units),
               range.begin + share(range.size(), work.last, units)};
    }
    return part;
  }

  weigher weigh_;
  sweeper<weigher> shares_;
};

}  // namespace ferry::detail
