#include <ferry/pack/copy_leaves.h>
#include <ferry/pack/copy_runs.h>
#include <ferry/pack/leaf_links.h>
#include <ferry/pack/output.h>
#include <ferry/pack/write_sheets.h>
#include <ferry/walk/leaves.h>
#include <ferry/walk/reader.h>
#include <ferry/walk/sheets.h>
#include <ferry/walk/sweep_sheets.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace ferry::detail {
namespace {

static_assert(largest_leaf_holder <= output_stream::most_reserved);

/// Writes one group's leaves, and the zeros between them.
class lane {
 public:
  lane(group which, std::byte* origin, bool streaming)
      : group_(which),
        origin_(origin),
        longest_room_(streaming ? output_stream::most_reserved : 32 << 10),
        stream_(streaming) {}

  void start(const sheet_piece& work) {
    share_ = work.of->shares[group_];
    left_ = work.bytes[group_];
    typical_ = work.of->typical_leaf(group_);
  }

  bool is_done() const { return left_.size() == 0; }

  /// Writes up to the end of these leaves.
  void write(const leaf_column& found) {
    const std::uint64_t end = std::min(found.tallies()[group_].end, left_.end);
    for (std::size_t next = 0; left_.begin < end;) {
      if (next != found.size() && write_rest_if_long(found, next)) {
        ++next;
        continue;
      }
      const byte_range room{left_.begin, std::min(end, left_.begin + longest_room_)};
      std::byte* const bytes = stream_.reserve(origin_ + room.begin, room.size());
      if (!found.is_dense() || room.begin < share_.start) std::memset(bytes, 0, room.size());
      next = copy_leaves_in(found, next, {room, share_.end, bytes, typical_});
      left_.begin = room.end;
    }
  }

  void finish() { stream_.finish(); }

 private:
  /// A long copy prefetches the rest for itself.
  static void prefetch_start(leaf later) {
    for (std::uint64_t at = 0; at != 512; at += 64)
      prefetch_at<false, cache::second>(later.address(), at);
  }

  /// Spares a long leaf the detour through a room.
  bool write_rest_if_long(const leaf_column& found, std::size_t i) {
    const std::uint64_t offset = found.offset(i);
    const byte_range rest = common({offset, offset + found.bytes(i)}, left_);
    if (rest.begin != left_.begin || rest.size() < output_stream::most_reserved) return false;
    if ((found.gapped_slots() >> i % found.kinds().size() & 1) != 0) return false;
    prefetch_start(found.leaves()[i + 1]);
    const copy_order order{origin_ + rest.begin,
                           found.leaves()[i].address() + (rest.begin - offset), rest.size()};
    stream_({&order, 1});
    left_.begin = rest.end;
    return true;
  }

  group group_;
  std::byte* origin_;
  std::uint64_t longest_room_;
  sheet_share share_;
  byte_range left_;
  std::uint64_t typical_ = 0;
  output_stream stream_;
};

/// One thread's share of the writing.
class sheet_writer {
 public:
  sheet_writer(const table& records, std::byte* origin, std::uintptr_t device_address,
               bool streaming)
      : table_(records),
        origin_(origin),
        link_(in_, device_address),
        rows_(streaming),
        lanes_{lane(group::input, origin, streaming), lane(group::in_and_out, origin, streaming)} {}

  void write(const sheet_piece& work) {
    const sheet& part = *work.of;
    const auto [first, last] = work.rows;
    if (part.above == sheet::top && part.first + first == 0 && last != 0)
      zero_bytes(origin_ + part.offset - table_[part.parent].gap, table_[part.parent].gap);
    for (lane& next : lanes_) next.start(work);

    leaf_column leaves(table_, part);
    sheet_rows rows(table_, part);
    const std::uint64_t size = part.type->size[in_];
    const std::uint64_t most = std::min(output_stream::most_reserved / size, column_length);
    for (std::uint64_t row = 0; row < last || !std::ranges::all_of(lanes_, &lane::is_done);) {
      const std::uint64_t end = row < last ? last : part.rows;
      const std::uint64_t count = std::min(most, (row < first ? first : end) - row);
      leaves.advance(count);
      if (row < last) {
        const strided from = rows.take(count);
        if (row >= first) write_rows(*part.type, from, leaves, part.offset + row * size);
      }
      for (lane& next : lanes_) next.write(leaves);
      row += count;
    }
  }

  void finish() {
    rows_.finish();
    for (lane& next : lanes_) next.finish();
  }

 private:
  __attribute__((noinline)) void write_rows(const layout& type, const strided& from,
                                            const leaf_column& leaves, std::uint64_t offset) {
    const std::uint64_t size = type.size[in_];
    const std::uint64_t bytes = from.size() * size;
    std::byte* const out = rows_.reserve(origin_ + offset, bytes);
    if (!type.blanks[in_].empty()) std::memset(out, 0, bytes);
    copy_runs(type, sends, in_, host_geometry, [&](auto visit) FERRY_INLINE_LAMBDA {
      std::byte* to = out;
      from.each([&](const frame& row) FERRY_INLINE_LAMBDA {
        __builtin_prefetch(row.element + prefetch_distance);
        visit(std::exchange(to, to + size), row.element);
      });
    });
    for_each_word(leaves, type, in_, offset, link_,
                  [out](std::uint64_t at, std::uint64_t word)
                      FERRY_INLINE_LAMBDA { store(out + at, word); });
  }

  const table& table_;
  std::byte* origin_;
  geometry in_ = table_.arena_geometry;
  link_encoder link_;
  output_stream rows_;
  std::array<lane, 2> lanes_;
};

}  // namespace

void write_sheets(const table& records, byte_range within, std::byte* origin,
                  std::uintptr_t device_address, bool streaming) {
  sheet_sweeper(records, within).run([&](auto each) {
    sheet_writer mine(records, origin, device_address, streaming);
    each([&](const sheet_piece& work) { mine.write(work); });
    mine.finish();
  });
}

}  // namespace ferry::detail
