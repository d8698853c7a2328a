#include <ferry/base/branchless.h>
#include <ferry/unpack/leaf_lengths.h>
#include <ferry/walk/flow.h>
#include <ferry/walk/reader.h>

#include <cstdint>
#include <span>

namespace ferry::detail {
namespace {

/// Whether the pointers of one slot still lead to their leaves on the host, with room for `now`.
bool have_room(const paired_rows& rows, std::size_t index, const column& now) {
  const std::span<const slot> slots = rows.part.type->slots;
  column host;
  host.may_grow = true;
  if (!reader(rows.records).read_column(rows.on_host, slots[index], host)) return false;
  bool fit = true;
  for (std::size_t row = 0, size = rows.on_host.size(); row != size; ++row) {
    fit &= both(host.address[row] == rows.leaves.leaves()[row * slots.size() + index].address(),
                now.capacities()[row] <= host.capacities()[row]);
  }
  return fit;
}

}  // namespace

unsigned resizable_slots(const sheet& part, unsigned among) {
  if (among == 0 || part.type->cursor_slots != 0) return 0;
  unsigned bits = 0;
  for (std::size_t s = 0; s != part.type->slots.size(); ++s) {
    const slot& member = part.type->slots[s];
    const site& how = *member.site;
    const bool is_resizable = leads_to_leaf(member) && how.may_grow() &&
                              (how.shape == shape::array || how.host.resize != nullptr) &&
                              block::comes_back(flow_below(part.flow, member, how));
    bits |= (is_resizable ? 1U : 0U) << s;
  }
  return bits & among & ~part.inner_slots();
}

bool list_lengths(const paired_rows& rows, std::size_t slot, resized* out) {
  const detail::slot& member = rows.part.type->slots[slot];
  column now;
  now.may_grow = true;
  if (!rows.arena.read_column(rows.in_arena, member, now) ||
      (member.site->shape == shape::array && !have_room(rows, slot, now))) {
    return false;
  }
  const std::size_t slots = rows.part.type->slots.size();
  bool fit = true;
  std::size_t row = 0;
  const std::uint64_t offset = member.offset[host_geometry];
  rows.on_host.each([&](const frame& in) FERRY_INLINE_LAMBDA {
    const auto [count, spare] = rows.leaves.sizes(row * slots + slot);
    fit &= now.capacities()[row] <= std::uint64_t{count} + spare;
    out[row] = {member.site, const_cast<std::byte*>(in.element) + offset, now.address[row],
                now.count[row]};
    ++row;
  });
  return fit;
}

}  // namespace ferry::detail
