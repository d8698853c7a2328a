#pragma once

#include <ferry/walk/partition.h>
#include <ferry/walk/reader.h>
#include <ferry/walk/table.h>

#include <atomic>
#include <cstdint>

// Goes over the slots of an earlier walk again, to see whether they still lead where they did.

namespace ferry::detail {

/// Whether a host slot leads to what its record says.
FERRY_INLINE bool is_unchanged(const extent& now, const block& then) {
  const bool has_room = now.site->storage > storage::unique ? now.capacity <= then.capacity()
                                                            : now.capacity == then.capacity();
  const bool same_place = then.state == state::empty ? (now.address == nullptr) == (then.address == nullptr)
                                                     : now.address == then.address;
  return same_place && now.count == then.count && has_room && now.site->id == then.site_id &&
         now.null == (then.state == state::null);
}

/// Calls `check(element, slot, child)` for every slot, where `check` is one thread's result of
/// `make_check()`, and stops if one returns false. An object's slots are checked only after the slot
/// that leads to it has passed, so that memory which the host has freed is not read.
template <class MakeCheck>
bool replay(const table& records, MakeCheck make_check) {
  constexpr std::uint32_t lookahead = 16;
  const auto weigh = [&](std::uint32_t i) {
    const block& record = records[i];
    return weight{record.count, record.walked() ? record.count * record.type().slots.size() : 0};
  };
  const auto visit = [&](auto& check, const piece& work) __attribute__((always_inline)) {
    if (work.record + lookahead < records.size()) __builtin_prefetch(records[work.record + lookahead].address);
    const block& record = records[work.record];
    const layout& type = record.type();
    const std::uint64_t size = type.size[host_geometry];
    std::uint32_t child = record.link + work.first * type.slots.size();
    frame element{record.address + work.first * size, &type, work.first, work.record};
    for (; element.index != work.last; ++element.index, element.element += size) {
      for (const slot& member : type.slots) {
        if (!check(element, member, child++)) return false;
      }
    }
    return true;
  };
  const auto one_by_one = [&](wave range) {
    auto check = make_check();
    for (std::uint32_t i = range.first; i != range.last; ++i) {
      if (const weight work = weigh(i); work.cost != 0 && !visit(check, {i, 0, work.units, 0})) return false;
    }
    return true;
  };

  std::uint32_t next = 0;
  partition shares;
  for (const wave& range : records.waves) {
    if (!one_by_one({next, range.first})) return false;
    std::atomic<bool> passed = true;
    shares.measure(records.threads, range, weigh);
    shares.run(records.threads, 256, weigh, [&](auto each) {
      auto check = make_check();
      bool good = passed;
      each([&](const piece& work) { good = good && visit(check, work); });
      if (!good) passed = false;
    });
    if (!passed) return false;
    next = range.last;
  }
  return one_by_one({next, std::max(next, records.leaves)});
}

}  // namespace ferry::detail
