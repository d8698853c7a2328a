#include <ferry/walk/roots_apart.h>

#include <algorithm>
#include <array>

namespace ferry::detail {
namespace {

/// Whether an object of type `outer` has, or owns, an object of type `inner`.
bool holds(const root_type& outer, const layout& inner) {
  return std::ranges::any_of(outer.layouts, [&](const layout* type) {
    const auto is_inner = [&](const layout* part) { return part->identity == inner.identity; };
    return std::ranges::any_of(type->fields, is_inner, &field::type) ||
           std::ranges::any_of(type->slots, [&](const slot& member) {
             return std::ranges::any_of(std::span(member.site, member.site->alternatives), is_inner,
                                        &site::target);
           });
  });
}

}  // namespace

bool roots_may_overlap(std::span<const root> roots) {
  std::array<const root_type*, 8> seen;
  auto* end = seen.begin();
  for (const root& next : roots) {
    if (next.count != 1) return true;
    if (std::find(seen.begin(), end, next.type) != end) continue;
    if (end == seen.end() || next.type->borrows || next.type->type().slots.empty()) return true;
    *end++ = next.type;
  }
  return std::any_of(seen.begin(), end, [&](const root_type* outer) {
    return std::any_of(seen.begin(), end,
                       [&](const root_type* inner) { return holds(*outer, inner->type()); });
  });
}

}  // namespace ferry::detail
