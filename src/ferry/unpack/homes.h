#pragma once

#include <ferry/base/memory.h>
#include <ferry/pack/mirror.h>
#include <ferry/unpack/leaders.h>
#include <ferry/walk/table.h>

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

namespace ferry::detail {

/// Host memory that stands for part of an arena.
struct home {
  std::uint64_t begin;     ///< Its offset in the arena.
  std::uint64_t capacity;  ///< In elements.
  const layout* type;
  std::byte* address;
  std::uint32_t host_record;
};

/// Finds the host memory for arena blocks that pointers lead to. It pairs the slots of `mirrored`,
/// a shape that the arena once had, with the same slots of the host objects as they are now, and so
/// never offers an address that those objects no longer lead to.
class homes {
 public:
  /// With `writes_all`, read-back writes even the slots that are const or input-only.
  homes(std::span<const mirror> mirrored, const table& host, bool writes_all);

  /// The host's record that read-back may move or free: it, or its leader, is owned through a slot
  /// that is written.
  bool is_mobile(std::uint32_t host_record) const {
    return !mobile_.empty() && mobile_[leaders_[host_record]];
  }
  std::uint32_t leader(std::uint32_t host_record) const { return leaders_[host_record]; }

  /// Those that start exactly at `offset`. Safe from many threads, as `find` is.
  std::span<const home> at(std::uint64_t offset) const;

  /// Where the block of an arena's record is in host memory that stays in place, or null.
  std::byte* find(const table& arena, std::uint32_t record) const;

  /// Whether two blocks of an arena may have the same home.
  bool may_overlap() const { return may_overlap_; }

 private:
  void mark_mobile(bool writes_all);
  void index();
  std::uint32_t widest_up_to(std::size_t last) const;
  void pair_up(const mirror& from, std::vector<char>& is_paired);
  void add(const table& mirrored, std::uint32_t old, std::uint32_t now,
           raw_vector<home>& found) const;
  void add_regions(const table& mirrored, std::span<const std::uint32_t> partner);
  void add_region(const block& region, std::uint64_t member_offset, std::uint32_t partner);
  std::uint64_t end_of(const home& next) const {
    return next.begin + next.capacity * next.type->size[in_];
  }

  const table& host_;
  leaders leaders_;
  geometry in_;
  bool may_overlap_;
  raw_vector<bool> mobile_;
  raw_vector<home> homes_;  ///< Those that stay in place, and those of unique pointers.
  mutable std::once_flag widened_;
  mutable raw_vector<std::uint32_t> widest_;  ///< Only pointers into the middle of a home need it.
  int step_bits_ = 0;
  raw_vector<std::uint32_t> firsts_;  ///< The first home in or after each step of offsets.
};

}  // namespace ferry::detail
