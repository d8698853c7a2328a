#include <ferry/cuda/partial.h>
#include <ferry/cuda/picked_arena.h>
#include <ferry/walk/bools.h>
#include <ferry/walk/reader.h>

#include <memory>
#include <utility>
#include <vector>

namespace ferry::detail {
namespace {

/// The two steps of a partial download: what has a known size, and then the rest.
class pick_reader {
 public:
  pick_reader(passage& link, const plan& from, picks chosen, arena_ends ends)
      : link_(link),
        table_(from.records()),
        chosen_(std::move(chosen)),
        ends_(ends),
        arena_(from, ends.host),
        host_(table_),
        device_(table_, from.arena_side({ends.host, from.regions().size},
                                        reinterpret_cast<std::uintptr_t>(ends.device))) {
    std::erase_if(chosen_.values,
                  [this](const pick& part) { return !table_[part.record].comes_back(); });
  }

  void read() {
    std::vector<byte_range> ranges;
    for (const std::uint32_t record : chosen_.ancestors) {
      const origin from = table_.origin_of(record);
      if (!table_[from.parent].comes_back()) continue;
      ranges.push_back(
          arena_.elements({from.parent, from.element, from.element + 1, {}, nullptr, false}));
    }
    for (const pick& part : chosen_.values) {
      if (!is_sized_late(part)) ranges.push_back(arena_.elements(planned(part)));
    }
    fetch(std::move(ranges));
    for (const std::uint32_t record : chosen_.ancestors) check_slot(record);
    for (const pick& part : chosen_.values) check_slots(part);

    ranges.clear();
    for (pick& part : chosen_.values) {
      if (may_resize(table_, part)) part.last = check_slot(part.record).count;
      if (is_sized_late(part)) ranges.push_back(arena_.elements(part));
    }
    fetch(std::move(ranges));
    for (const pick& part : chosen_.values) {
      if (table_[part.record].type().bools.empty()) continue;
      check_bools(table_, part.record, table_.arena_geometry, device_.address_of(part.record),
                  part.first, part.last);
    }
    commit();
  }

 private:
  bool is_sized_late(const pick& part) const {
    return may_resize(table_, part) && table_[part.record].has(block::growable);
  }

  /// The host's container may be shorter by now than the one that was packed.
  pick planned(pick part) const {
    if (may_resize(table_, part)) part.last = table_[part.record].capacity();
    return part;
  }

  void fetch(std::vector<byte_range> wanted) {
    std::vector<filled_range> ranges;
    for (const byte_range& next : joined(std::move(wanted))) ranges.push_back({next});
    if (ranges.empty()) return;
    link_.copy(ends_, strips_covering(ranges), cudaMemcpyDeviceToHost);
    link_.wait();
  }

  frame frame_on(const reader& side, std::uint32_t record, std::uint64_t element) const {
    const layout& type = table_[record].type();
    return {side.address_of(record) + element * type.size[side.geometry()], &type, element, record};
  }

  extent check_slot(std::uint32_t child) {
    const origin from = table_.origin_of(child);
    const block& then = table_[child];
    const frame flat = frame_on(device_, from.parent, from.element);
    const extent now = device_.read(flat, *from.at);
    const bool has_length =
        is_plain_array(then) ? now.capacity <= then.capacity() : now.count == then.count;
    bool same = now.site == &then.site() && now.null == (then.state == state::null) && has_length &&
                (now.count == 0 || now.address == device_.address_of(child));
    if (same && now.site->shape == shape::into && now.capacity != 0) {
      const frame element = frame_on(host_, from.parent, from.element);
      same = device_.cursor(flat, *from.at, now) ==
             host_.cursor(element, *from.at, host_.read(element, *from.at));
    }
    if (!same) throw_changed(table_, child, "on the device");
    return now;
  }

  /// The count of a raw array that was not picked may be among the members that were.
  void check_slots(const pick& part) {
    const block& record = table_[part.record];
    const std::vector<slot>& slots = record.type().slots;
    if (slots.empty()) return;
    auto child =
        static_cast<std::uint32_t>(table_.first_child(part.record) + part.first * slots.size());
    for (std::uint64_t e = part.first; e != part.last; ++e) {
      for (const slot& member : slots) {
        if (part.has(member)) {
          check_slot(child);
        } else if (member.site->storage == storage::raw &&
                   device_.read(frame_on(device_, part.record, e), member).capacity >
                       table_[child].capacity()) {
          throw_changed(table_, child, "on the device");
        }
        ++child;
      }
    }
  }

  /// The host container that a pick must resize, or null.
  void* container_of(const pick& part) const {
    const site& how = table_[part.record].site();
    if (!may_resize(table_, part) || how.storage != storage::sequence) return nullptr;
    void* const member = const_cast<std::byte*>(table_.slot_address(part.record));
    return how.host.get(member).count != part.last ? member : nullptr;
  }

  void commit() {
    const auto copying = arena_.share(chosen_.values);
    std::vector<std::pair<pick*, void*>> resized;
    for (pick& part : chosen_.values) {
      if (void* const member = container_of(part)) resized.emplace_back(&part, member);
    }
    // The old buffers live to the end, since another pick may name their elements.
    slabs memory;
    slab_cutter cutter(memory);
    std::vector<change_ptr> growths;
    growths.reserve(resized.size());
    try {
      for (const auto& [part, member] : resized) {
        const host_operations& host = table_[part->record].site().host;
        if (host.resize == nullptr) throw_changed(table_, part->record, "on the device");
        if (part->last > host.get(member).room)
          growths.push_back(host.prepare(member, part->last, cutter));
      }
    } catch (...) {
      for (const auto& growth : growths) growth->undo();
      throw;
    }
    for (const auto& [part, member] : resized) {
      const host_operations& host = table_[part->record].site().host;
      host.resize(member, part->last);
      part->host = static_cast<std::byte*>(const_cast<void*>(host.get(member).address));
    }
    copying.run([&](auto each) {
      each([&](const piece& work) { arena_.copy(chosen_.values[work.record], work, returns); });
    });
  }

  passage& link_;
  const table& table_;
  picks chosen_;
  arena_ends ends_;
  picked_arena arena_;
  reader host_;
  reader device_;
};

}  // namespace

void read_picks(passage& link, const plan& from, picks chosen, arena_ends ends) {
  link.follow_kernels();
  pick_reader(link, from, std::move(chosen), ends).read();
}

}  // namespace ferry::detail
