#pragma once

#include <ferry/layout/layout.h>
#include <ferry/layout/site.h>

#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

namespace ferry::detail {

/// What a walk found of blocks that are the same memory.
enum class sharing : std::uint8_t {
  none,     ///< Or only blocks in pools.
  repeats,  ///< Only whole objects, all of which travel both ways.
  any,
};

/// A type whose arrays may be pools: see walk/pools.h.
struct pooled_type {
  const layout* type;
  bool is_pointed_at;  ///< By pointers to one object, and not only by slices.
  bool needs_root;     ///< Only a root with several elements could be the pool.
};

/// A root's layout, and what is known of all the types that it can lead to.
struct root_type {
  /// Resolves every site below the root. Throws if source files disagree on a type's layout.
  static const root_type& make(const layout& (*root)(), const layout& (*context)());

  const layout& type() const { return *site->target; }

  const detail::site* site = nullptr;  ///< Leads to the root.
  const layout* context = nullptr;
  std::vector<const layout*> layouts;  ///< The root's first, and each once.
  std::vector<pooled_type> pooled;
  std::uint64_t fingerprint = 0;
  bool borrows = false;         ///< Two slots may lead to the same memory.
  bool borrows_values = false;  ///< One of those may lead to a type with no pointers.
  bool is_named = false;        ///< A rule reads `root`.
  bool has_keys = false;
  bool has_bools = false;
  bool has_opaque = false;
  bool has_nodes = false;
  bool has_chains = false;
  bool has_compact = false;
  bool has_only_plain_slots = true;
  bool has_pointers = false;       ///< Raw or smart ones, or spans.
  bool resizes_on_threads = true;  ///< Nothing that read-back may make or resize shares state.
  std::string not_native;          ///< A member that a native arena cannot hold, if there is one.

  /// The sizes of the last large walk, as a guess at the next one's.
  mutable std::atomic<std::uint32_t> last_records = 0;
  mutable std::atomic<std::uint32_t> last_visits = 0;
  mutable std::atomic<std::uint32_t> last_nodes = 0;
  mutable std::atomic<std::uint8_t> last_granule = 4;  ///< See walk/bitmap.h.
  mutable std::atomic<sharing> last_sharing = sharing::none;
  mutable std::atomic<bool> has_far_repeats = false;  ///< `node_search::nearby` has failed.
  mutable std::atomic<bool> fills_gaps = false;  ///< Blocks have lain in a `run_marker`'s gaps.
};

}  // namespace ferry::detail
