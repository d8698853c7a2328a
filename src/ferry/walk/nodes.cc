#include <ferry/base/parallel.h>
#include <ferry/walk/nodes.h>
#include <ferry/walk/reader.h>

#include <algorithm>
#include <atomic>

namespace ferry::detail {
namespace {

bool are_unchanged(const node_graph& graph, wave part) {
  const slot_offsets slots(*graph.type, host_geometry);
  const std::byte* const* const addresses = graph.addresses.data();
  const std::uint32_t* target = &graph.targets[part.first * slots.size()];
  for (std::uint32_t n = part.first; n != part.last; ++n) {
    slots.prefetch(addresses[n + node_graph::lookahead / 2]);
    for (const std::uint64_t offset : slots) {
      if (load<const std::byte*>(addresses[n] + offset) != addresses[*target++]) return false;
    }
  }
  return true;
}

}  // namespace

void share_nodes(const table& records, wave nodes, function_ref<void(wave)> visit) {
  constexpr std::size_t grain = 96;
  constexpr std::uint32_t least_for_threads = 4096;
  run_ranges(records.nodes->size() < least_for_threads ? 1 : records.threads,
             nodes.last - nodes.first, grain, [&](std::size_t first, std::size_t last) {
               visit({static_cast<std::uint32_t>(nodes.first + first),
                      static_cast<std::uint32_t>(nodes.first + last)});
             });
}

bool nodes_are_unchanged(const table& records) {
  const node_graph& graph = *records.nodes;
  std::atomic<bool> same = true;
  std::uint32_t next = 1;
  for (const wave& range : graph.waves) {
    if (!are_unchanged(graph, {next, range.first})) return false;
    share_nodes(records, range, [&](wave part) {
      if (!are_unchanged(graph, part)) same = false;
    });
    if (!same) return false;
    next = range.last;
  }
  return are_unchanged(graph, {next, graph.size()});
}

void spell_out_nodes(const table& records, table& out) {
  const node_graph& graph = *records.nodes;
  const node_offsets offsets(records);
  raw_vector<std::uint32_t> record_of;
  record_of.reserve(graph.size());
  record_of.push_back(block::none);
  for (const std::uint32_t seed : graph.seeds) record_of.push_back(seed);

  std::uint32_t child = out.size();
  out.records.resize(child + graph.slots());
  const std::uint32_t* target = &graph.targets[graph.type->slots.size()];
  for (std::uint32_t n = 1; n != graph.size(); ++n) {
    out[record_of[n]].link = child;
    for (const slot& member : graph.type->slots) {
      const std::uint32_t to = *target++;
      block record = model_record(*member.site, records.arena_geometry, graph.flow);
      record.address = graph.addresses[to];
      record.count = to != 0 ? 1 : 0;
      record.parent = record_of[n];
      if (to == record_of.size()) {
        record.state = state::placed;
        record.offset = offsets[to];
        if (to == graph.rest().first) record.gap = graph.place.start - graph.place.begin;
        record_of.push_back(child);
      } else if (to != 0) {
        record.state = state::duplicate;
        record.link = record_of[to];
      }
      out[child++] = record;
    }
  }
  for (const wave& range : graph.waves) {
    const std::uint32_t first = std::max(range.first, graph.rest().first);
    if (first < range.last) out.waves.push_back({record_of[first], record_of[range.last - 1] + 1});
  }
  out.childless = std::max(out.childless, record_of[graph.size() - 1] + 1);
}

}  // namespace ferry::detail
