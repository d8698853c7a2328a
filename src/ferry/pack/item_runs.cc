#include <ferry/pack/item_runs.h>

#include <algorithm>

namespace ferry::detail {

bool has_runs(std::span<const root> roots) { return std::ranges::any_of(roots, &root::is_run); }

std::vector<root> split_runs(std::span<const root> roots) {
  std::vector<root> items;
  items.reserve(roots.empty() ? 0 : roots.back().item + roots.back().count);
  for (const root& run : roots) {
    const std::uint64_t size = run.type->type().size[host_geometry];
    for (std::uint32_t i = 0; i != run.count; ++i) {
      items.push_back({run.type, static_cast<const std::byte*>(run.address) + i * size, 1,
                       run.read_only, run.is_view, false, run.item + i});
    }
  }
  return items;
}

void split_runs(std::span<const root> roots, const table& records, table& out) {
  const std::uint32_t items = roots.back().item + roots.back().count;
  const auto moved = [&](std::uint32_t i) {
    return i < records.roots ? roots[i].item : i - records.roots + items;
  };
  out.copy_from(records);
  out.sheets.clear();
  out.roots = items;
  out.childless = moved(records.childless);
  for (wave& next : out.waves) next = {moved(next.first), moved(next.last)};
  out.records.resize(moved(records.size()));

  for (std::uint32_t i = records.roots; i != records.size(); ++i) {
    block& record = out[moved(i)] = records[i];
    if (record.link != 0) record.link = moved(record.link);
    record.parent =
        moved(record.parent) + (record.parent < records.roots ? records.origin_of(i).element : 0);
  }
  for (std::uint32_t i = 0; i != records.roots; ++i) {
    const layout& type = records[i].type();
    for (std::uint32_t element = 0; element != records[i].count; ++element) {
      block& item = out[moved(i) + element] = records[i];
      item.address += element * type.size[host_geometry];
      item.count = 1;
      item.offset += element * type.size[records.arena_geometry];
      if (element != 0) item.gap = 0;
      if (item.link != 0) item.link = moved(item.link) + element * type.slots.size();
    }
  }
}

}  // namespace ferry::detail
