#include <ferry/base/function_ref.h>
#include <ferry/base/out_of_memory.h>
#include <ferry/pack/item_runs.h>
#include <ferry/unpack/node_homes.h>
#include <ferry/unpack/read_back.h>
#include <ferry/unpack/reshape.h>
#include <ferry/unpack/same_shape.h>
#include <ferry/walk/walk.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <vector>

namespace ferry::detail {
namespace {

void reshape_host(const table& arena, std::span<const root> roots, std::span<const mirror> mirrored,
                  bool writes_all) {
  table host;
  host.side.context = arena.side.context;
  host.arena_geometry = arena.arena_geometry;
  host.threads = arena.threads;
  if (needs_homes(roots))
    walk(host, roots, arena.nodes ? detail_kept::brief : detail_kept::every_record);
  reshape({arena, roots, host, mirrored, writes_all});
}

/// Calls `read(brief)` if nodes may serve as a graph, and `read(every_record)` unless that
/// succeeds. Any fault is left for the records, which can name the member.
void try_graph_first(bool may_serve, function_ref<bool(detail_kept)> read) {
  try {
    if (may_serve && read(detail_kept::brief)) return;
  } catch (const error&) {  // NOLINT(bugprone-empty-catch): the host is as it was
  }
  read(detail_kept::every_record);
}

/// Whether a walk of an arena has all that `reshape` needs. A brief one keeps nothing of its
/// sheets.
bool is_whole(const table& arena, detail_kept kept) {
  return kept == detail_kept::every_record || arena.sheets.empty();
}

std::vector<root> roots_in_arena(const plan& from, const side& bytes, std::span<const root> roots) {
  std::vector<root> starts(roots.begin(), roots.end());
  for (std::uint32_t i = 0; i != starts.size(); ++i) {
    starts[i].address = bytes.arena.data() + from.root_offset(i);
    starts[i].count = from.roots()[i].count;
    if (roots[i].count < starts[i].count) {
      throw error("download",
                  "the arena has " + std::to_string(starts[i].count) +
                      " elements, and the destination only " + std::to_string(roots[i].count),
                  "resize it");
    }
  }
  return starts;
}

/// The shapes that the host objects were last made to match, or none if that is the plan's.
std::vector<mirror> history_of(const plan& from, std::span<const root> roots) {
  plan::last_read_back& last = from.last();
  std::unique_lock lock(last.mutex);
  std::vector<mirror> history =
      last.root == roots[0].address ? last.history : std::vector<mirror>{};
  lock.unlock();
  if (!history.empty() && from.matches(roots, plan::match::shape)) history.clear();
  return history;
}

void read_changed_shape(const plan& from, const side& bytes, std::span<const root> roots) {
  const std::vector<root> starts = roots_in_arena(from, bytes, roots);
  const table& planned = from.brief_records();
  const bool may_be_graph =
      roots.size() == 1 && planned.leaves.empty() && may_have_graph(*roots[0].type);
  try_graph_first(may_be_graph, [&](detail_kept kept) {
    const auto arena = std::make_shared<table>();
    arena->side = bytes;
    arena->arena_geometry = bytes.geometry();
    arena->threads = planned.threads;
    arena->rewinds_cursors = true;
    walk(*arena, starts, kept);
    if (!is_whole(*arena, kept)) return false;
    if (!needs_homes(roots)) {
      reshape_host(*arena, roots, {}, false);
      return true;
    }

    std::vector<mirror> history = history_of(from, roots);
    if (history.empty()) history = {whole_mirror(arena->nodes ? planned : from.records())};
    if (!arena->nodes) std::ranges::transform(history, history.begin(), spelled_out);
    std::vector<mirror> next = after_read_back(history, arena);
    reshape_host(*arena, roots, history, false);
    plan::last_read_back& last = from.last();
    const std::scoped_lock lock(last.mutex);
    last.root = roots[0].address;
    last.history = std::move(next);
    return true;
  });
}

/// Any fault is left for the plan of single items, which can name the item.
bool read_item_runs(const plan& from, const side& bytes, std::span<const root> roots) try {
  return read_same_shape(from, bytes, roots);
} catch (const error&) {
  return false;
}

void read(const plan& from, const side& bytes, std::span<const root> roots) {
  if (has_runs(from.roots())) {
    if (!read_item_runs(from, bytes, roots)) read(from.item_by_item(), bytes, split_runs(roots));
  } else if (!read_same_shape(from, bytes, roots)) {
    read_changed_shape(from, bytes, roots);
  }
}

}  // namespace

void read_back(const plan& from, std::span<const std::byte> bytes, std::span<const root> roots,
               std::uintptr_t device_address) {
  if (from.regions().spare != 0)
    check_spare(bytes, from.regions().spare, from.regions().spare_size);
  const side arena = from.arena_side(bytes, device_address);
  reporting_exhaustion("read-back", [&] { read(from, arena, roots); });
}

void read_whole(std::span<const std::byte> bytes, const root& into, const open_options& options) {
  reporting_exhaustion("read-back", [&] {
    try_graph_first(may_have_graph(*into.type), [&](detail_kept kept) {
      table arena;
      arena.rewinds_cursors = true;
      verify(bytes, *into.type, options, arena, kept);
      if (!is_whole(arena, kept)) return false;
      const mirror itself = whole_mirror(arena);
      reshape_host(arena, {&into, 1}, {&itself, 1}, true);
      return true;
    });
  });
}

}  // namespace ferry::detail
