#pragma once

#include <ferry/base/memory.h>
#include <ferry/cuda/strips.h>
#include <ferry/pack/plan.h>

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace ferry::detail {

/// The parts of an arena that may be mostly empty: its spare region, and growable arrays of plain
/// values. All else is *fixed*.
class capacities {
 public:
  /// `from` must outlive it.
  explicit capacities(const plan& from);

  /// The fixed parts of a range. They hold the sizes of the others.
  std::vector<filled_range> fixed(byte_range within) const;

  /// What `arena` has in the others. Nothing, if one has overflowed or its link has changed.
  std::optional<raw_vector<filled_range>> filled(byte_range within, const side& arena) const;

  /// How many of the others there are.
  std::size_t count() const { return rooms_.size(); }

  /// At most that, and found without making records.
  static std::size_t fewest_in(const plan& from);

  /// Whether some size comes from a rule, which may read another growable array.
  bool has_counts_by_rule() const { return has_counts_by_rule_; }

  /// The end of the last array that starts empty and that the host may fill, or 0.
  std::uint64_t fillable_end() const { return fillable_end_; }

  /// The output-only blocks, which an upload leaves zero.
  std::span<const byte_range> outputs() const { return outputs_; }

 private:
  struct room {
    byte_range bytes;
    std::uint32_t record;   ///< `block::none` for the spare region.
    std::uint32_t padding;  ///< Before it.
  };

  std::span<const room> rooms_in(byte_range within) const;

  const plan& plan_;
  raw_vector<room> rooms_;
  std::vector<byte_range> outputs_;
  std::uint64_t fillable_end_ = 0;
  bool has_counts_by_rule_ = false;
};

/// The end of what has been allocated from the spare region of `arena`, or 0 if it has none.
std::uint64_t spare_end(const regions& parts, const std::byte* arena);

}  // namespace ferry::detail
