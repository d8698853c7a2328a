#include <ferry/pack/copy_runs.h>
#include <ferry/pack/node_links.h>
#include <ferry/pack/output.h>
#include <ferry/pack/write_nodes.h>
#include <ferry/walk/reader.h>

#include <algorithm>
#include <cstring>

namespace ferry::detail {
namespace {

/// Writes a column of nodes to `out`.
FERRY_INLINE void write_column(const table& records, wave column, const node_offsets& offsets,
                               const link_encoder& link, std::byte* out) {
  const layout& type = *records.nodes->type;
  const geometry in = records.arena_geometry;
  const std::uint64_t size = type.size[in];
  const std::span nodes(&records.nodes->addresses[column.first], column.last - column.first);
  if (!type.blanks[in].empty()) std::memset(out, 0, nodes.size() * size);
  copy_runs(type, sends, in, host_geometry, [&](auto visit) FERRY_INLINE_LAMBDA {
    std::byte* to = out;
    for (const std::byte* const node : nodes) visit(std::exchange(to, to + size), node);
  });
  for_each_link(records, column, offsets, link,
                [out](std::uint64_t at, std::uint64_t word)
                    FERRY_INLINE_LAMBDA { store(out + at, word); });
}

void write_part(const table& records, wave part, byte_range within, std::byte* origin,
                const link_encoder& link, bool streaming) {
  const node_graph& graph = *records.nodes;
  const std::uint64_t size = graph.type->size[records.arena_geometry];
  const node_offsets offsets(records);
  output_stream stream(streaming);
  for_each_column(
      graph, part, std::min(output_stream::most_reserved / size, column_length / 2),
      [&](wave column) FERRY_INLINE_LAMBDA {
        const std::uint64_t offset = offsets[column.first];
        if (offset < within.begin || offset >= within.end) return;
        prefetch_members<false>(graph, column);
        std::uint64_t gap =
            column.first == graph.rest().first ? graph.place.start - graph.place.begin : 0;
        if (column.first < graph.rest().first) gap = records[graph.seeds[column.first - 1]].gap;
        if (gap != 0) zero_bytes(origin + offset - gap, gap);
        write_column(records, column, offsets, link,
                     stream.reserve(origin + offset, (column.last - column.first) * size));
      });
  stream.finish();
}

}  // namespace

void write_nodes(const table& records, byte_range within, std::byte* origin,
                 std::uintptr_t device_address, bool streaming) {
  if (!records.nodes) return;
  const node_graph& graph = *records.nodes;
  const link_encoder link(records.arena_geometry, device_address);
  const auto node_at = [&](std::uint64_t offset) {
    return static_cast<std::uint32_t>(
        graph.rest().first +
        (std::clamp(offset, graph.place.start, graph.place.end) - graph.place.start) /
            graph.type->size[records.arena_geometry]);
  };
  for (const wave nodes :
       {wave{1, graph.rest().first}, wave{node_at(within.begin), node_at(within.end)}}) {
    share_nodes(records, nodes,
                [&](wave part) { write_part(records, part, within, origin, link, streaming); });
  }
}

}  // namespace ferry::detail
