#include <ferry/format/error.h>
#include <ferry/walk/table.h>

#include <deque>

namespace ferry::detail {

void throw_too_many_slots(const table& records, std::uint32_t record) {
  throw error(records.path(record), "more than 4 billion pointers and containers",
              "correct the count, or send the data in several arenas");
}

std::string subscript(const site& site, std::uint64_t index) {
  if (site.nested() || (site.shape == shape::one && index == 0)) return "";
  return "[" + std::to_string(index) + "]";
}

std::string table::path(std::uint32_t index) const {
  // A list may be millions of nodes long, so only the two ends of a path are shown.
  constexpr std::size_t shown = 8;
  std::string tail;
  std::deque<std::uint32_t> head;
  std::size_t steps = 0;
  const auto step = [this](std::uint32_t record) {
    const origin from = origin_of(record);
    return subscript(records[from.parent].site(), from.element) + from.at->name;
  };
  for (; index >= roots; index = records[index].parent) {
    if (records[index].has(block::region)) continue;
    if (++steps <= shown) {
      tail.insert(0, step(index));
    } else {
      head.push_front(index);
      if (head.size() > shown) head.pop_back();
    }
  }
  std::string result = records[index].type().name.empty() ? "root" : records[index].type().name;
  if (roots > 1) result = "item " + std::to_string(index) + ", " + result;
  for (const std::uint32_t record : head) result += step(record);
  if (steps > 2 * shown) result += ".(" + std::to_string(steps - 2 * shown) + " more)";
  return result + tail;
}

std::uint32_t table::first_child(std::uint32_t index) const {
  const block& record = records[index];
  if (record.state != state::pooled) return record.link;
  const block& pool = records[original(record.link)];
  const layout& type = pool.type();
  return pool.link +
         (record.address - pool.address) / type.size[side.geometry()] * type.slots.size();
}

std::uint64_t table::inner_offset(std::uint32_t index) const {
  if (const block& record = records[index]; record.state == state::pooled)
    return record.offset + (side.what == side::host ? offset_of(record.link) : 0);
  const origin from = origin_of(index);
  return offset_of(from.parent) + from.element * records[from.parent].type().size[arena_geometry] +
         from.at->offset[arena_geometry] + records[index].site().payload;
}

void table::copy_from(const table& other) {
  records.reserve(other.full_size());
  records.append(other.records);
  sheets = other.sheets;
  aliases.append(other.aliases);
  waves = other.waves;
  side = other.side;
  arena_geometry = other.arena_geometry;
  roots = other.roots;
  childless = other.childless;
  threads = other.threads;
  uniform_flow = other.uniform_flow;
  copies_values = other.copies_values;
  is_shared = other.is_shared;
}

void table::clear() {
  records.resize(0);
  aliases.resize(0);
  waves.clear();
  leaves.resize(0);
  sheets.clear();
  brief_bytes = 0;
  upload_costs.starts.clear();
  nodes.reset();
  nodes_begin = childless = 0;
  gathered.clear();
  texts.clear();
  uniform_flow = true;
  is_shared = aliases_have_slots = false;
}

}  // namespace ferry::detail
