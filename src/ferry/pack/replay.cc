#include <ferry/pack/replay.h>

namespace ferry::detail {

bool is_unchanged(const extent& now, const block& then) {
  // A retry may have given a container more capacity than its rule does.
  const bool has_room = now.site->storage > storage::unique ? now.capacity <= then.capacity()
                                                            : now.capacity == then.capacity();
  const bool same_place = then.state == state::empty ? (now.address == nullptr) == (then.address == nullptr)
                                                     : now.address == then.address;
  return same_place && now.count == then.count && has_room && now.site->id == then.site_id &&
         now.null == (then.state == state::null);
}

bool column_is_unchanged(reader& host, const table& records, const rows& elements, std::uint32_t index) {
  const slot& member = elements.type->slots[index];
  column now;
  if (!host.read_column(elements.elements(), member, now)) return false;
  const block* const children = records.records.data() + index;
  const bool is_array = member.site->shape == shape::array;
  std::uint64_t differs = 0;
  for (std::size_t i = 0; i != elements.size; ++i) {
    const block& then = children[elements.children[i]];
    differs |= (now.count[i] ^ then.count) | then.spare | std::uint64_t{now.address[i] != then.address} |
               std::uint64_t{is_array && then.state == state::null};
  }
  return differs == 0;
}

}  // namespace ferry::detail
