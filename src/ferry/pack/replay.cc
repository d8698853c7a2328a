#include <ferry/pack/replay.h>

#include <array>
#include <cstring>

namespace ferry::detail {

namespace {

/// Whether each object with slots in a range is still pointed at, if what leads to it is in the
/// range too.
bool are_still_chained(const table& records, wave range) {
  for (std::uint32_t i = range.first; i != range.last; ++i) {
    const block& record = records[i];
    __builtin_prefetch(&record + select_length);
    __builtin_prefetch(records[std::min(i + column_length, range.last - std::size_t{1})].address);
    if (!record.walked() || record.link == 0) continue;
    if (record.has(block::region) ||
        (i >= records.roots && record.parent >= range.first && !is_still_pointed_at(records, i))) {
      return false;
    }
  }
  return true;
}

}  // namespace

bool has_same_elements(const table& records, const extent& now, const block& then) {
  const std::uint64_t bytes = now.count * now.site->target->size[host_geometry];
  if (bytes == 0) return true;
  alignas(void*) std::array<std::byte, 512> few;
  const host_memory many = bytes > few.size() ? host_memory(bytes) : host_memory();
  std::byte* const gathered = bytes > few.size() ? many.data() : few.data();
  now.site->host.gather(now.address, gathered, records.threads);
  return std::memcmp(gathered, then.address, bytes) == 0;
}

bool is_unchanged(const table& records, const extent& now, const block& then) {
  const bool is_gathered = now.site->storage == storage::gathered;
  // A retry may have given a container more capacity than its rule does.
  const bool has_room = now.site->storage > storage::unique ? now.capacity <= then.capacity()
                                                            : now.capacity == then.capacity();
  const bool same_place = then.state == state::empty
                              ? (now.address == nullptr) == (then.address == nullptr)
                              : is_gathered || now.address == then.address;
  return same_place && now.count == then.count && has_room && now.site->id == then.site_id &&
         now.null == (then.state == state::null) &&
         (!is_gathered || now.site->host.scatter != nullptr ||
          has_same_elements(records, now, then));
}

bool is_still_pointed_at(const table& records, std::uint32_t index) {
  const block& record = records[index];
  const block& holder = records[record.parent];
  const site& how = record.site();
  if (!how.is_plain || how.shape != shape::one || holder.count != 1) return false;
  const slot& member = holder.type().slots[index - holder.link];
  const std::byte* const at = holder.address + member.offset[host_geometry];
  return (how.starts_with_address ? load<const void*>(at) : how.host.get(at).address) ==
         record.address;
}

bool all_stretches(const table& records, function_ref<bool(wave, unsigned)> check) {
  const auto check_narrow = [&](wave range) {
    constexpr std::uint32_t step = 1 << 15;
    while (records.threads > 1 && range.first + std::uint64_t{step / 4} < range.last) {
      const wave part{range.first, range.first + std::min(step, range.last - range.first)};
      if (!check(part, are_still_chained(records, part) ? records.threads : 1)) return false;
      range.first = part.last;
    }
    return range.first >= range.last || check(range, 1);
  };
  std::uint32_t next = 0;
  for (const wave& range : records.waves) {
    if (!check_narrow({next, range.first}) ||
        (range.first < range.last && !check(range, records.threads))) {
      return false;
    }
    next = range.last;
  }
  return check_narrow({next, records.childless});
}

bool column_is_unchanged(reader& host, const table& records, const rows& elements,
                         std::uint32_t index) {
  const slot& member = elements.type->slots[index];
  column now;
  if (!host.read_column(elements.elements(), member, now)) return false;
  std::uint64_t differs = 0;
  for (std::size_t i = 0; i != elements.size; ++i) {
    const block& then = records[elements.children[i] + index];
    __builtin_prefetch(&then + select_length);
    differs |=
        (now.count[i] ^ then.count) | then.spare | std::uint64_t{now.address[i] != then.address};
  }
  for (std::size_t i = 0; now.alignment != 1 && i != elements.size; ++i)
    differs |= now.alignment > records[elements.children[i] + index].alignment() ? now.count[i] : 0;
  return differs == 0 && have_same_states(records, elements, index, now);
}

}  // namespace ferry::detail
