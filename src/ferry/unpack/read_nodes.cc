#include <ferry/pack/copy_runs.h>
#include <ferry/pack/node_links.h>
#include <ferry/unpack/read_nodes.h>
#include <ferry/walk/bools.h>
#include <ferry/walk/reader.h>

#include <atomic>

namespace ferry::detail {
namespace {

/// Calls `visit(column, where the arena has it, whether it comes back)`, on many threads.
template <class Visit>
void for_all_columns(const table& records, const side& arena, Visit visit) {
  const node_graph& graph = *records.nodes;
  const node_offsets offsets(records);
  share_nodes(records, {1, graph.size()}, [&](wave part) {
    for_each_column(graph, part, column_length / 2, [&](wave column) FERRY_INLINE_LAMBDA {
      const bool is_seed = column.first < graph.rest().first;
      visit(column, arena.arena.data() + offsets[column.first],
            block::comes_back(is_seed ? records[graph.seeds[column.first - 1]].flags : graph.flow));
    });
  });
}

}  // namespace

bool nodes_have_same_shape(const table& records, const side& arena) {
  if (!records.nodes) return true;
  const layout& type = *records.nodes->type;
  const geometry in = arena.geometry();
  const node_offsets offsets(records);
  const link_encoder link(in, arena.device_address);
  std::atomic<bool> same = true;
  for_all_columns(records, arena, [&](wave column, const std::byte* flat, bool is_returned) {
    if (!same.load(std::memory_order_relaxed)) return;
    std::uint64_t differs = 0;
    for_each_link(records, column, offsets, link,
                  [&](std::uint64_t at, std::uint64_t word) FERRY_INLINE_LAMBDA {
                    __builtin_prefetch(flat + at + prefetch_distance);
                    differs |= load<std::uint64_t>(flat + at) ^ word;
                  });
    const std::uint64_t count = is_returned && !type.bools.empty() ? column.last - column.first : 0;
    if (differs != 0 || first_bad_bool(type, in, flat, 0, count) != count) same = false;
  });
  return same && nodes_are_unchanged(records);  // Last, since a list gives it one thread.
}

void read_nodes(const table& records, const side& arena) {
  if (!records.nodes) return;
  const node_graph& graph = *records.nodes;
  const geometry in = arena.geometry();
  const std::uint64_t size = graph.type->size[in];
  for_all_columns(records, arena, [&](wave column, const std::byte* flat, bool is_returned) {
    if (!is_returned) return;
    prefetch_members<true>(graph, column);
    const std::span nodes(&graph.addresses[column.first], column.last - column.first);
    copy_runs(*graph.type, returns, host_geometry, in, [&](auto visit) FERRY_INLINE_LAMBDA {
      const std::byte* from = flat;
      for (const std::byte* const node : nodes) {
        __builtin_prefetch(from + prefetch_distance);
        visit(const_cast<std::byte*>(node), std::exchange(from, from + size));
      }
    });
  });
}

}  // namespace ferry::detail
