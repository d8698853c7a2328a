#include <ferry/base/function_ref.h>
#include <ferry/pack/replay.h>
#include <ferry/unpack/compare_slots.h>

#include <mutex>

namespace ferry::detail {
namespace {

/// One thread's comparison of slots with the plan.
class slot_check {
 public:
  /// `new_differences` gives it a list of its own.
  slot_check(const table& records, const side& arena, function_ref<differences&()> new_differences)
      : table_(records),
        side_(arena),
        host_(records),
        arena_(records, arena),
        new_differences_(new_differences) {}

  bool operator()(const rows& elements) {
    const layout& type = *elements.type;
    rows flat;
    flat.size = elements.size;
    for (std::size_t i = 0; i != elements.size; ++i) {
      const frame& element = elements.frames[i];
      flat.frames[i] = {
          arena_.address_of(element.record) + element.index * type.size[side_.geometry()], &type,
          element.index, element.record};
      __builtin_prefetch(flat.frames[i].element + prefetch_distance);
    }
    for (std::uint32_t s = 0; s != type.slots.size(); ++s) {
      if (column_is_unchanged(host_, table_, elements, s) && links_are_unchanged(elements, flat, s))
        continue;
      for (std::size_t i = 0; i != elements.size; ++i) {
        if (!check(elements.frames[i], flat.frames[i], type.slots[s], elements.children[i] + s))
          return false;
      }
    }
    return true;
  }

 private:
  bool links_are_unchanged(const rows& elements, const rows& flat, std::uint32_t index) {
    const slot& member = elements.type->slots[index];
    if (member.site->storage == storage::node) return true;
    if (member.site->storage != storage::raw) {
      prefetch_originals(table_, *member.site, {elements.children, elements.size}, index);
    }
    column now;
    if (!arena_.read_column(flat.elements(), member, now) ||
        !have_same_states(table_, elements, index, now))
      return false;
    if (member.site->nested()) {
      const auto count = [&](std::uint32_t first) { return table_[first + index].count; };
      return std::ranges::equal(std::span(elements.children, elements.size),
                                std::span(now.count, elements.size), {}, count);
    }
    const auto base = reinterpret_cast<std::uintptr_t>(side_.arena.data());
    target_finder target_of(table_);
    std::uint64_t differs = 0;
    for (std::size_t i = 0; i != elements.size; ++i) {
      const block& then = table_[elements.children[i] + index];
      const std::uint64_t offset = target_of(then);
      differs |= (now.count[i] ^ then.count) |
                 choose(then.count != 0,
                        reinterpret_cast<std::uintptr_t>(now.address[i]) - base - offset, 0);
    }
    return differs == 0;
  }

  bool check(const frame& element, const frame& flat, const slot& member, std::uint32_t child) {
    const block& then = table_[child];
    const extent on_host = host_.read(element, member);
    const extent in_arena = arena_.read(flat, member);
    if (in_arena.site->id != then.site_id || in_arena.null != (then.state == state::null))
      return false;
    if (in_arena.capacity != 0 &&
        (then.state <= state::empty || in_arena.address != arena_.address_of(child))) {
      return false;
    }
    if (in_arena.count != then.count || in_arena.capacity != then.capacity() ||
        !is_unchanged(table_, on_host, then)) {
      return note_length({&element, &member}, child, on_host, in_arena);
    }
    if (in_arena.site->host.scatter != nullptr && then.comes_back() && then.count != 0) {
      found().containers.push_back(
          {in_arena.site, address_of({&element, &member}), in_arena.address});
    }
    if (in_arena.site->shape == shape::into) note_cursor(element, flat, member, on_host, in_arena);
    return true;
  }

  bool is_written(position member) const {
    return table_[member.in->record].comes_back() && (member.at->travels & returns) != 0 &&
           !member.at->frozen;
  }

  static std::byte* address_of(position member) {
    return const_cast<std::byte*>(member.in->element) + member.at->offset[host_geometry];
  }

  bool note_length(position member, std::uint32_t child, const extent& on_host,
                   const extent& in_arena) {
    const block& then = table_[child];
    const site& how = then.site();
    if (!how.target->slots.empty() || then.has(block::contested) || then.state == state::null ||
        then.state == state::pooled || in_arena.capacity > then.capacity() ||
        on_host.site != &how) {
      return false;
    }
    if (how.storage == storage::sequence) {
      if (!then.comes_back()) return true;
      if (how.host.resize == nullptr && on_host.count != in_arena.count) return false;
    } else if (how.shape != shape::array || on_host.address != then.address ||
               on_host.capacity < in_arena.capacity) {
      return false;
    }
    if (!then.comes_back()) return true;
    found().arrays.push_back({&how, address_of(member), in_arena.address, in_arena.count});
    found().records_of_arrays.push_back(child);
    return true;
  }

  void note_cursor(const frame& element, const frame& flat, const slot& member,
                   const extent& on_host, const extent& in_arena) {
    if (on_host.capacity == 0 || !is_written({&element, &member})) return;
    const std::uint64_t index = arena_.cursor(flat, member, in_arena);
    if (index == host_.cursor(element, member, on_host)) return;
    found().cursors.push_back(
        {address_of({&element, &member}),
         on_host.address + index * on_host.site->target->size[host_geometry]});
  }

  differences& found() {
    if (found_ == nullptr) found_ = &new_differences_();
    return *found_;
  }

  const table& table_;
  const side& side_;
  reader host_;
  reader arena_;
  function_ref<differences&()> new_differences_;
  differences* found_ = nullptr;
};

}  // namespace

bool compare_slots(const table& records, const side& arena, std::forward_list<differences>& found) {
  std::mutex mutex;
  const auto add = [&]() -> differences& {
    const std::scoped_lock lock(mutex);
    return found.emplace_front();
  };
  return replay(records, [&] { return slot_check(records, arena, add); });
}

}  // namespace ferry::detail
