#include <ferry/base/branchless.h>
#include <ferry/base/short_copy.h>
#include <ferry/pack/copy_leaves.h>
#include <ferry/pack/copy_runs.h>
#include <ferry/walk/sweep_sheets.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace ferry::detail {
namespace {

constexpr std::uint64_t longest_short = 1024;

template <bool Out>
__attribute__((noinline)) void copy_part(const leaf_column& found, std::size_t i,
                                         const leaf_room& room, bool streaming) {
  const std::uint64_t offset = found.offset(i);
  const byte_range part = common({offset, offset + found.bytes(i)}, room.within);
  if (part.size() == 0) return;
  auto* const host = const_cast<std::byte*>(found.leaves()[i].address()) + (part.begin - offset);
  std::byte* const arena = room.bytes + (part.begin - room.within.begin);
  copy_bytes(Out ? host : arena, Out ? arena : host, part.size(), streaming);
}

/// Asks for the memory of later leaves, which may be anywhere. Their elements are of `size` bytes.
/// Without a `Width` it makes enough requests for `reach` bytes, because a loop over each one's own
/// lines would be mispredicted.
template <bool Out, std::size_t Width>
FERRY_INLINE void prefetch(const leaf* now, std::uint64_t size, std::uint64_t reach) {
  const leaf soon = now[Width == 32 ? leaf_lookahead / 2 : leaf_lookahead / 4];
  // A masked access fetches its whole width.
  const std::uint64_t last = Width == 32 ? Width - 1 : soon.count() * size - 1;
  if constexpr (Width == 0) {
    for (std::uint64_t at = 0; at < reach; at += 64)
      prefetch_at<Out>(soon.address(), std::min(at, last));
  } else {
    // Even a destination, since a request for writing would take one of the first cache's places.
    prefetch_at<false, cache::second>(soon.address(), 0);
    if (Width > 64) prefetch_at<false, cache::second>(soon.address(), last / 2);
    prefetch_at<false, cache::second>(soon.address(), last);
  }
}

/// Whether the next leaves seem to follow a column's own closely, as on a fresh heap.
bool are_in_order(const leaf_column& found) {
  constexpr std::uint64_t close = 16 << 10;
  const auto address = [&](std::size_t i) {
    return reinterpret_cast<std::uintptr_t>(found.leaves()[i].address());
  };
  return address(leaf_lookahead / 2) - address(0) < close;
}

template <bool Out, bool InOrder, class Copy>
FERRY_INLINE void copy_one(std::byte* host, std::byte* arena, std::uint64_t bytes) {
  if constexpr (InOrder) prefetch_at<Out>(host, prefetch_distance);
  if constexpr (Out) __builtin_prefetch(arena + prefetch_distance);
  Copy::copy(Out ? host : arena, Out ? arena : host, bytes);
}

/// If `AllFit`, every leaf lies in the room.
template <bool Out, bool AllFit, bool InOrder, class Copy>
FERRY_INLINE std::size_t copy_from(std::size_t i, const leaf_column& found, const leaf_room& room,
                                   bool streaming) {
  const leaf* const leaves = found.leaves();
  const std::uint64_t element_size = found.kinds()[0].size;
  const std::uint64_t reach =
      found.is_one_of_few() ? 0 : std::min(2 * room.typical + 64, longest_short);
  const auto [begin, end] = room.within;
  const std::uintptr_t origin = reinterpret_cast<std::uintptr_t>(room.bytes) - begin;
  for (const std::size_t size = found.size(); i != size; ++i) {
    if constexpr (!InOrder) prefetch<Out, Copy::width>(leaves + i, element_size, reach);
    // One with no bytes is copied over the room's start, which saves a mispredicted branch.
    const std::uint64_t bytes = found.bytes(i);
    const bool is_filled = AllFit || bytes != 0;
    const std::uint64_t offset = choose(is_filled, found.offset(i), begin);
    const std::uintptr_t host =
        choose(is_filled, reinterpret_cast<std::uintptr_t>(leaves[i].address()), origin + begin);
    if (AllFit || (offset >= begin && offset + bytes <= end && bytes <= longest_short)) {
      copy_one<Out, InOrder, Copy>(reinterpret_cast<std::byte*>(host),
                                   reinterpret_cast<std::byte*>(origin + offset), bytes);
    } else if (offset + bytes > begin && offset < room.group_end) {
      copy_part<Out>(found, i, room, streaming);
      if (offset + bytes > end) break;
    }
  }
  return i;
}

template <bool Out>
std::size_t copy_leaves(const leaf_column& found, std::size_t first, const leaf_room& room,
                        bool streaming) {
  const std::size_t last = found.size() - 1;
  const bool all_fit = found.is_regular() && found.offset(0) >= room.within.begin &&
                       found.offset(last) + found.bytes(last) <= room.within.end &&
                       room.within.size() <= column_length * longest_short;
  with_short_copy(room.typical, [&]<class Copy>(Copy) FERRY_INLINE_LAMBDA {
    if (!all_fit) {
      first = copy_from<Out, false, false, Copy>(first, found, room, streaming);
    } else {
      first = are_in_order(found)
                  ? copy_from<Out, true, true, Copy>(first, found, room, streaming)
                  : copy_from<Out, true, false, Copy>(first, found, room, streaming);
    }
  });
  return first;
}

/// Zeroes the blanks of the elements in a stretch, as far as they lie in the room.
void write_blanks_in(const layout& type, byte_range stretch, const leaf_room& room) {
  const byte_range part = common(stretch, room.within);
  if (part.size() == 0) return;
  const std::uint64_t size = type.size[host_geometry];
  const auto at = [&](std::uint64_t offset) { return room.bytes + (offset - room.within.begin); };
  const auto write_cut_one = [&](std::uint64_t element) {
    for (const run& blank : type.blanks[host_geometry]) {
      const std::uint64_t start = element + blank.offset[host_geometry];
      const byte_range zeros = common({start, start + blank.size}, part);
      if (zeros.size() != 0) zero_bytes(at(zeros.begin), zeros.size());
    }
  };
  byte_range whole = part;
  if (part.begin != stretch.begin) {
    whole.begin -= (part.begin - stretch.begin) % size;
    write_cut_one(std::exchange(whole.begin, whole.begin + size));
  }
  if (part.end != stretch.end) {
    whole.end -= (part.end - stretch.begin) % size;
    write_cut_one(whole.end);
  }
  if (whole.begin >= whole.end) return;
  write_blanks(type, host_geometry, [&](auto visit) FERRY_INLINE_LAMBDA {
    std::byte* const end = at(whole.end);
    for (std::byte* to = at(whole.begin); to != end; to += size) visit(to, nullptr);
  });
}

}  // namespace

std::size_t copy_leaves_in(const leaf_column& found, std::size_t first, const leaf_room& room) {
  const std::size_t next = copy_leaves<false>(found, first, room, false);
  for (unsigned left = found.gapped_slots(); left != 0; left &= left - 1) {
    const std::size_t slot = std::countr_zero(left);
    const layout& type = found.kinds()[slot].model.type();
    for_each_stretch(found, slot, first, std::min(next + 1, found.size()),
                     [&](byte_range stretch) { write_blanks_in(type, stretch, room); });
  }
  return next;
}

void copy_leaves_out(const leaf_column& found, const leaf_room& room, bool streaming) {
  copy_leaves<true>(found, 0, room, streaming);
}

}  // namespace ferry::detail
