#include <ferry/base/out_of_memory.h>
#include <ferry/pack/item_runs.h>
#include <ferry/unpack/read_back.h>
#include <ferry/unpack/reshape.h>
#include <ferry/unpack/same_shape.h>
#include <ferry/walk/walk.h>

#include <memory>
#include <vector>

namespace ferry::detail {
namespace {

void walk_host(table& host, const table& arena, std::span<const root> roots) {
  host.side.context = arena.side.context;
  host.arena_geometry = arena.arena_geometry;
  host.threads = arena.threads;
  walk(host, roots);
}

void read_changed_shape(const plan& from, const side& bytes, std::span<const root> roots) {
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
  const auto arena = std::make_shared<table>();
  arena->side = bytes;
  arena->arena_geometry = bytes.geometry();
  arena->threads = from.brief_records().threads;
  walk(*arena, starts);
  table host;
  walk_host(host, *arena, roots);

  plan::last_read_back& last = from.last();
  std::unique_lock lock(last.mutex);
  std::vector<mirror> history =
      last.root == roots[0].address ? last.history : std::vector<mirror>{};
  lock.unlock();
  if (history.empty() || from.matches(roots)) history = {whole_mirror(from.records())};
  std::vector<mirror> next = after_read_back(history, arena);
  reshape(*arena, host, history, false);
  lock.lock();
  last.root = roots[0].address;
  last.history = std::move(next);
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
  table arena;
  verify(bytes, *into.type, options, arena);
  reporting_exhaustion("read-back", [&] {
    table host;
    walk_host(host, arena, {&into, 1});
    reshape(arena, host, {whole_mirror(arena)}, true);
  });
}

}  // namespace ferry::detail
