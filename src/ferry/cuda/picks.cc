#include <ferry/cuda/picks.h>
#include <ferry/pack/replay.h>
#include <ferry/walk/locate.h>
#include <ferry/walk/reader.h>

#include <algorithm>
#include <optional>
#include <ranges>
#include <string>

namespace ferry::detail {
namespace {

class picker {
 public:
  explicit picker(const table& records)
      : table_(records), host_(records), seen_(std::size_t{2} * records.size()) {}

  /// Shallow parts are found at once, because the records are in breadth-first order.
  void find(host_part part, std::size_t number) {
    for (std::uint32_t i = 0; i != table_.size(); ++i) {
      if (const std::optional<pick> found = within(i, part)) {
        start_at(*found);
        return;
      }
    }
    throw error("ferry::only, argument " + std::to_string(number),
                "it is not a described member or some elements of the object as it was uploaded",
                "name a part of that object, or leave out ferry::only");
  }

  picks expand() && {
    // NOLINTNEXTLINE(modernize-loop-convert): the loop appends
    for (std::size_t i = 0; i != found_.values.size(); ++i) {
      const pick next = found_.values[i];
      const block& record = table_[next.record];
      const std::vector<slot>& slots = record.type().slots;
      if (slots.empty()) continue;
      auto child =
          static_cast<std::uint32_t>(table_.first_child(next.record) + next.first * slots.size());
      for (std::uint64_t e = next.first; e != next.last; ++e) {
        const frame element = frame_of(next.record, e);
        for (const slot& member : slots) {
          if (next.has(member)) {
            follow(element, member, child);
          } else if (member.site->storage == storage::raw &&
                     host_.read(element, member).capacity != table_[child].capacity()) {
            throw_changed(table_, child, "on the host");  // Its count may be among the members.
          }
          ++child;
        }
      }
    }
    return std::move(found_);
  }

 private:
  frame frame_of(std::uint32_t index, std::uint64_t element) const {
    const block& record = table_[index];
    return {record.address + element * record.type().size[host_geometry], &record.type(), element,
            index};
  }

  std::optional<pick> within(std::uint32_t index, host_part part) const {
    const block& record = table_[index];
    if (!record.walked() || record.has(block::region)) return std::nullopt;
    const layout& type = record.type();
    const std::uint64_t size = type.size[host_geometry];
    const std::uint64_t bytes =
        size * (type.slots.empty() ? memory_of(record, table_.side).count : record.count);
    const std::uint64_t offset = reinterpret_cast<std::uintptr_t>(part.data()) -
                                 reinterpret_cast<std::uintptr_t>(record.address);
    if (offset >= bytes || part.size() > bytes - offset) return std::nullopt;

    pick found{
        index, offset / size, offset / size + 1, {0, size}, const_cast<std::byte*>(record.address),
        false};
    if (offset % size == 0 && part.size() % size == 0) {
      found.last = found.first + part.size() / size;
      return found;
    }
    found.members = {offset % size, offset % size + part.size()};
    // A member of an optional's value starts where the optional does, and has its own record.
    const auto is_named = [&](const slot& member) {
      return found.has(member) &&
             (!member.site->nested() || part.size() > member.site->target->size[host_geometry] ||
              member.site->storage == storage::when);
    };
    const bool names_something =
        std::ranges::any_of(type.slots, is_named) ||
        std::ranges::any_of(type.runs, [&](const run& next) { return found.has(next); });
    return found.members.end <= size && names_something ? std::optional(found) : std::nullopt;
  }

  /// Checks the way down from the root, so that no memory is touched that the host has freed.
  void start_at(const pick& found) {
    std::vector<std::uint32_t>& way = found_.ancestors;
    const std::size_t first = way.size();
    for (std::uint32_t i = found.record; i >= table_.roots; i = table_[i].parent) way.push_back(i);
    for (const std::uint32_t i : std::span(way).subspan(first) | std::views::reverse) {
      const origin from = table_.origin_of(i);
      const extent now = checked(frame_of(from.parent, from.element), *from.at, i);
      const std::uint64_t room = now.site->storage > storage::unique ? now.count : now.capacity;
      if (now.address != table_[i].address || (i == found.record && found.last > room)) {
        throw_changed(table_, i, "on the host");
      }
    }
    found_.values.push_back(found);
  }

  extent checked(const frame& element, const slot& member, std::uint32_t child) {
    const block& then = table_[child];
    const extent now = host_.read(element, member);
    if (now.site->storage == storage::gathered) {
      throw error(table_.path(child),
                  "ferry::only cannot go into a list, deque, map or vector<bool>",
                  "transfer the whole object");
    }
    if (is_unchanged(table_, now, then)) return now;
    const bool has_room = now.site->storage == storage::sequence
                              ? now.count <= then.capacity()
                              : now.address == then.address && now.capacity == then.capacity();
    if (!is_plain_array(then) || now.site != &then.site() || !has_room)
      throw_changed(table_, child, "on the host");
    return now;
  }

  /// Many pointers may lead to one object in a pool, which is known by its first slot.
  bool is_new(std::uint32_t index) {
    const block& record = table_[index];
    const bool is_known_by_slot =
        record.state == state::pooled && record.count == 1 && !record.type().slots.empty();
    auto was_seen = seen_[is_known_by_slot ? seen_.size() / 2 + table_.first_child(index) : index];
    if (was_seen) return false;
    was_seen = true;
    return true;
  }

  void follow(const frame& element, const slot& member, std::uint32_t child) {
    const extent now = checked(element, member, child);
    const std::uint32_t target = table_.original(child);
    const block& record = table_[target];
    if (record.state <= state::empty || record.site().shape == shape::into || !is_new(target))
      return;
    found_.values.push_back({target,
                             0,
                             now.count,
                             {0, record.type().size[host_geometry]},
                             const_cast<std::byte*>(now.address),
                             true});
  }

  const table& table_;
  reader host_;
  std::vector<bool> seen_;
  picks found_;
};

}  // namespace

bool is_plain_array(const block& record) {
  const site& how = record.site();
  return record.state == state::placed && !record.has(block::contested) &&
         how.target->slots.empty() &&
         (how.storage == storage::sequence ||
          (how.shape == shape::array && record.has(block::growable)));
}

void throw_changed(const table& records, std::uint32_t record, const char* where) {
  throw error(records.path(record), std::string("its size or target has changed ") + where,
              "transfer the whole object once, without ferry::only");
}

picks find_picks(const plan& from, std::span<const root> roots, std::span<const host_part> parts) {
  if (!from.has_roots(roots)) {
    throw error("ferry::only", "this is not the object that was uploaded",
                "pass that object, or update the whole arena with this one first");
  }
  picker finder(from.records());
  for (std::size_t i = 0; i != parts.size(); ++i) {
    if (!parts[i].empty()) finder.find(parts[i], i + 1);
  }
  return std::move(finder).expand();
}

}  // namespace ferry::detail
