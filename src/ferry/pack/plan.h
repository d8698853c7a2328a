#pragma once

#include <ferry/pack/mirror.h>
#include <ferry/pack/options.h>
#include <ferry/pack/place.h>
#include <ferry/pack/write.h>
#include <ferry/walk/table.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace ferry::detail {

/// `ferry::options` without its type.
struct settings {
  std::vector<std::byte> context;
  unsigned threads = 0;
  std::uint64_t spare = 0;
  bool native = false;  ///< Host layouts with device addresses, in place of flat types with links.

  /// More capacity than its rule gives, for the container that has this record.
  struct demand {
    std::uint32_t record;
    std::uint32_t capacity;
  };
  std::vector<demand> demands = {};
};

/// Where everything that some host objects lead to goes in an arena. It remembers host addresses,
/// and so can be written only while the objects are as they were. Safe to read from many threads.
class plan {
 public:
  /// Walks and places. The roots may be of different types, with the same context.
  plan(std::span<const root> roots, detail::settings settings);

  /// A record for every slot. The first call may have to make some.
  const table& records() const;

  /// The same, but that the slots of sheets and nodes may have none.
  const table& brief_records() const { return table_; }

  /// The same placement with a root for each item, if its roots have runs. Otherwise, itself.
  const plan& item_by_item() const;

  const detail::regions& regions() const { return regions_; }
  const detail::settings& settings() const { return settings_; }
  std::span<const root> roots() const { return {roots_.data(), roots_.size()}; }
  std::uint64_t root_offset(std::uint32_t index = 0) const;
  statistics stats() const { return regions_.stats(); }

  /// Whether `roots` are the ones planned for. It does not look inside them.
  bool has_roots(std::span<const root> roots) const;

  /// A plan keeps the values that it has gathered, and can be written only while they are current.
  enum class match : std::uint8_t { for_writing, shape };

  /// Whether `roots` still lead to the same memory. It may say no when they do.
  bool matches(std::span<const root> roots, match wanted = match::for_writing) const;

  /// Writes the first `regions().upload_end` bytes of the arena. The rest should be zero.
  void write(std::byte* out, std::uintptr_t device_address = 0) const;

  /// Writes only a window of those bytes, from `out` on. It holds all of the header and context or
  /// none, and likewise of what follows `regions().blocks_end`. It names `brief_records()`.
  void write(const window& part, std::byte* out, std::uintptr_t device_address) const;

  /// How to read an arena that was written from this plan.
  side arena_side(std::span<const std::byte> bytes, std::uintptr_t device_address) const;

  /// Settings with exactly enough room for what kernels tried to append in `bytes`.
  detail::settings enough_for(std::span<const std::byte> bytes) const;

  /// The shape that the last read-back left the host objects in, if it changed any link.
  struct last_read_back {
    std::mutex mutex;
    const void* root = nullptr;
    std::vector<mirror> history;  ///< Newest first. A batch may have been read back in parts.
  };
  last_read_back& last() const { return last_; }

 private:
  struct split {};
  plan(const plan& runs, split);

  void meet_demands();
  void write_header(std::byte* out) const;

  std::vector<root> roots_;
  detail::settings settings_;
  table table_;
  detail::regions regions_;
  mutable std::mutex spelling_;
  mutable std::unique_ptr<const table> spelled_out_;
  mutable std::mutex splitting_;
  mutable std::unique_ptr<const plan> split_;
  mutable last_read_back last_;
  std::vector<std::array<std::uint64_t, 2>> views_;  ///< Copies of roots that may be temporaries.
};

}  // namespace ferry::detail
