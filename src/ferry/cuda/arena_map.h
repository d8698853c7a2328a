#pragma once

#include <ferry/cuda/capacities.h>
#include <ferry/cuda/passage.h>
#include <ferry/pack/plan.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace ferry::detail {

/// What the host's copy of an arena holds when it is sent.
enum class provenance : bool {
  packed,  ///< Only what `plan::write` wrote.
  edited,  ///< Also whatever has been appended or allocated since.
};

/// What is where in an arena, and so which of its bytes a transfer moves. Move-only.
class arena_map {
 public:
  arena_map() = default;
  explicit arena_map(std::shared_ptr<const detail::plan> planned);

  /// Of an arena from elsewhere, of which only the header is known.
  explicit arena_map(std::span<const std::byte> verified);

  /// Null for an arena from elsewhere.
  const std::shared_ptr<const detail::plan>& plan() const { return plan_; }
  const detail::regions& regions() const { return regions_; }
  const detail::settings& settings() const;
  unsigned threads() const;
  std::uint64_t root_offset(std::uint32_t index) const;

  /// Whether it was moved away.
  bool is_empty() const { return !plan_ && !opened_; }

  /// Whether the same copies and root addresses serve both.
  bool has_outline_of(const arena_map& other) const;

  /// Makes the device's arena what the host's is, with zeros for all that is not sent.
  void send(passage& link, arena_ends ends, provenance source);

  /// Brings back what kernels may have changed. Unless the call is queued, that leaves out a large
  /// capacity's empty part.
  void fetch(passage& link, arena_ends ends);

  /// The end of what `send` moves, if it leaves nothing out. Null `arena` stands for any edit.
  std::uint64_t edited_end(const std::byte* arena);

  /// Zeroes the output-only blocks below `end`, which a send of an edited arena has passed over.
  void zero_outputs(passage& link, std::byte* device, std::uint64_t end);

 private:
  struct opened {
    std::uint64_t root;
    detail::settings settings;
  };

  const capacities& room();
  bool is_mostly_empty(byte_range whole, std::uint64_t unfilled);
  bool has_outputs() const;
  side side_of(arena_ends ends) const;
  bool fetch_filled(passage& link, arena_ends ends, byte_range within);

  std::shared_ptr<const detail::plan> plan_;
  detail::regions regions_;
  std::unique_ptr<opened> opened_;
  std::unique_ptr<capacities> capacities_;  ///< Listed on first need.
};

}  // namespace ferry::detail
