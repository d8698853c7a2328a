#pragma once

#include <ferry/base/flag.h>
#include <ferry/format/config.h>
#include <ferry/walk/marks.h>

#include <cstddef>
#include <cstdint>

namespace ferry::detail {

/// No block of glibc's malloc fits in a gap that is smaller than this. Other allocators' do.
inline constexpr std::uint64_t smallest_allocation = 32;

/// Marks blocks that follow each other closely, upwards or downwards, as one. Another block in a
/// gap only causes doubt.
class run_marker {
 public:
  /// It bridges gaps that are smaller than `gap`.
  run_marker(marks& seen, std::uint64_t gap) : seen_(seen), gap_(gap) {}

  FERRY_INLINE void operator()(const std::byte* address, std::uint64_t bytes) {
    constexpr std::uint64_t longest_run = 8000;
    const auto begin = reinterpret_cast<std::uintptr_t>(address);
    const std::uintptr_t end = begin + bytes;
    if (begin - end_ < gap_ && end - start_ < longest_run) {
      bridged_ |= begin - end_;
      end_ = end;
    } else if (start_ - end < gap_ && end_ - begin < longest_run) {
      bridged_ |= start_ - end;
      start_ = begin;
    } else {
      end_run();
      start_ = begin;
      end_ = end;
    }
  }

  FERRY_INLINE void finish() {
    end_run();
    if (bridged_ != 0) raise_flag(seen_.gaps().is_used);
  }

 private:
  FERRY_INLINE void end_run() {
    if (end_ != start_) seen_.add(reinterpret_cast<const std::byte*>(start_), end_ - start_);
  }

  marks& seen_;
  std::uint64_t gap_;
  std::uintptr_t start_ = 0;
  std::uintptr_t end_ = 0;
  std::uint64_t bridged_ = 0;  ///< The bits of the gaps' sizes.
};

/// Marks `count` blocks, in runs if most of the first few follow the one before. Otherwise two that
/// do so by chance may well have a third between them. `each(n, visit)` calls `visit(address,
/// bytes)` on those of the first `n` that have memory.
template <class Each>
FERRY_INLINE void mark_blocks(marks& seen, std::size_t count, std::uint64_t gap, Each each) {
  constexpr std::size_t sample = 16;
  if (!seen.gaps().is_allowed) gap = 1;
  std::size_t followers = 0;
  address_range last{0, 0};
  each(count < sample ? count : sample, [&](const std::byte* address, std::uint64_t bytes) {
    const auto begin = reinterpret_cast<std::uintptr_t>(address);
    followers += begin - last.end < gap || last.begin - (begin + bytes) < gap ? 1 : 0;
    last = {begin, begin + bytes};
  });
  if (followers <= sample / 2) {
    return seen.add_each(count, [&](auto add) FERRY_INLINE_LAMBDA { each(count, add); });
  }
  run_marker runs(seen, gap);
  each(count, [&](const std::byte* address, std::uint64_t bytes)
                  FERRY_INLINE_LAMBDA { runs(address, bytes); });
  runs.finish();
}

}  // namespace ferry::detail
