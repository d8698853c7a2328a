#include <ferry/base/flag.h>
#include <ferry/format/error.h>
#include <ferry/walk/check_nodes.h>
#include <ferry/walk/flow.h>
#include <ferry/walk/inner_blocks.h>
#include <ferry/walk/overlap.h>
#include <ferry/walk/ranges.h>
#include <ferry/walk/roots_apart.h>
#include <ferry/walk/walk.h>
#include <ferry/walk/walker.h>

#include <algorithm>
#include <atomic>

namespace ferry::detail {
namespace {

void start(table& records, std::span<const root> roots) {
  records.clear();
  records.roots = static_cast<std::uint32_t>(roots.size());
  records.records.resize(roots.size());
  block* next = records.records.data();
  for (const root& from : roots) {
    block record = model_record(*from.type->site, records.arena_geometry,
                                from.read_only ? std::uint8_t{sends} : block::flow);
    record.address = static_cast<const std::byte*>(from.address);
    record.count = from.count;
    record.parent = block::none;
    record.state = from.count != 0 ? state::placed : state::empty;
    if (records.side.what != side::host) record.offset = record.address - records.side.arena.data();
    records.uniform_flow &= !from.read_only;
    *next++ = record;
  }
}

bool has_clusters(const table& records) {
  std::atomic<bool> found = false;
  find_clusters(records, [&](std::size_t, std::span<const range>) { found = true; });
  return found;
}

/// Any fault is left for the exact walk to report.
bool walk_without_doubt(table& records, std::span<const root> roots, const walk_mode& mode) try {
  start(records, roots);
  walker all(records, *roots.front().type, mode);
  if (!all.run() || !mode.seen->finish()) return false;
  records.is_shared |= all.found_duplicates();
  if (records.side.what == side::host && !mode.drops_duplicates) return true;
  return (records.uniform_flow || !records.is_shared) && !has_clusters(records) &&
         (!records.nodes ||
          unmarked_records_are_clear(records, *mode.seen, mode.marks == marking::nodes));
} catch (const error&) {
  return false;
}

/// Most graphs share nothing, and most others only whole objects. Showing that is much quicker than
/// finding what overlaps. It tries again with a finer footprint while that could end the doubt:
/// slices that touch need a smaller granule, and some allocators fill every gap between blocks.
bool walk_if_apart(table& records, std::span<const root> roots, walk_mode mode) {
  const bool on_host = records.side.what == side::host;
  const root_type& type = *roots.front().type;
  const unsigned last = on_host ? type.last_granule.load(std::memory_order_relaxed) : word_granule;
  unsigned granule = last;
  bool bridges_gaps = !on_host || !type.fills_gaps.load(std::memory_order_relaxed);
  for (;;) {
    const footprint::handle seen = footprint::make(records.threads, granule, bridges_gaps);
    mode.seen = seen.get();
    const bool is_apart = walk_without_doubt(records, roots, mode);
    const unsigned needed = on_host ? seen->granule_needed() : granule;
    if (is_apart) {
      if (const unsigned next = granule != last ? granule : needed; next != last)
        type.last_granule.store(next, std::memory_order_relaxed);
      if (on_host && !bridges_gaps) raise_flag(type.fills_gaps);
      return true;
    }
    if (needed < granule) {
      granule = needed;
    } else if (seen->has_bridged()) {
      bridges_gaps = false;
    } else {
      return false;
    }
  }
}

/// Keeps nodes as a graph, if only whole objects are shared.
bool walk_with_repeats(table& records, std::span<const root> roots, walk_mode mode) {
  std::atomic<bool>& are_far = roots.front().type->has_far_repeats;
  mode.marks = marking::nodes;
  mode.keeps_nodes = true;
  mode.nodes = node_search::nearby;
  if (!are_far.load(std::memory_order_relaxed) && walk_if_apart(records, roots, mode)) return true;
  mode.nodes = node_search::everywhere;
  if (!walk_if_apart(records, roots, mode)) return false;
  raise_flag(are_far);
  return true;
}

void walk_exactly(table& records, std::span<const root> roots, const walk_mode& mode,
                  bool may_overlap) {
  start(records, roots);
  walker all(records, *roots.front().type, mode);
  do {
    all.run();
  } while (may_overlap && !resolve_overlaps(records));
  if (records.side.what == side::host && records.aliases_have_slots) merge_inner_blocks(records);
  if (!records.uniform_flow) join_flows(records);
  records.is_shared = !records.aliases.empty() || all.found_duplicates();
}

sharing sharing_in(const table& records) {
  if (!records.is_shared) return sharing::none;
  return records.aliases.empty() && records.uniform_flow ? sharing::repeats : sharing::any;
}

}  // namespace

void walk(table& records, std::span<const root> roots, detail_kept kept) {
  if (roots.empty()) return start(records, roots);
  const bool on_arena = records.side.what != side::host;
  const auto any_has = [&](bool root_type::* property) {
    return std::ranges::any_of(roots, [&](const root& next) { return next.type->*property; });
  };
  const root_type& first = *roots.front().type;
  const bool is_batch = roots.size() != 1;
  const bool may_overlap = is_batch ? roots_may_overlap(roots) : first.borrows;
  records.copies_values = !any_has(&root_type::borrows_values) && !(is_batch && may_overlap);
  walk_mode apart{.finds_pools = kept != detail_kept::no_pools,
                  .has_bools = on_arena && any_has(&root_type::has_bools),
                  .has_nodes = any_has(&root_type::has_nodes)};
  walk_mode exact = apart;
  exact.drops_duplicates = true;
  apart.keeps_leaves = apart.keeps_nodes = kept == detail_kept::brief;
  if (!on_arena && !is_batch && !may_overlap) {
    start(records, roots);
    walker(records, first, apart).run();
    return;
  }
  apart.marks = may_overlap && !on_arena ? marking::all : marking::visited;
  const sharing last = first.last_sharing.load(std::memory_order_relaxed);
  if (last == sharing::none && walk_if_apart(records, roots, apart)) return;
  const bool may_be_graph = apart.keeps_nodes && apart.has_nodes && last != sharing::any;
  if (!may_be_graph || !walk_with_repeats(records, roots, exact))
    walk_exactly(records, roots, exact, on_arena || may_overlap);
  if (sharing_in(records) != last)
    first.last_sharing.store(sharing_in(records), std::memory_order_relaxed);
}

}  // namespace ferry::detail
