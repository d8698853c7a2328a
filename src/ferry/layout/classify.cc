#include <ferry/describe/entry.h>
#include <ferry/layout/classify.h>

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

namespace ferry::detail {
namespace {

bool reads_its_holder(const layout& type) {
  return std::ranges::any_of(type.slots, [](const slot& member) {
    const site& first = *member.site;
    if (member.self != slot::outside) {
      return member.parent == slot::outside && (first.names & names_parent) != 0;
    }
    return first.names != 0 ||
           std::ranges::any_of(std::span(&first, first.alternatives),
                               [](const site& s) { return reads_its_holder(*s.target); });
  });
}

bool is_small(const layout& type) { return std::ranges::max(type.size) <= largest_leaf_holder; }

bool has_few_slots(const layout& type) {
  return is_small(type) && !type.slots.empty() && type.slots.size() <= most_leaf_slots;
}

/// A bit for each of a few slots that passes a test.
std::uint16_t slots_where(const layout& type, auto test) {
  std::uint16_t bits = 0;
  for (std::size_t s = type.slots.size(); s != 0; --s)
    bits = 2 * bits + (test(type.slots[s - 1]) ? 1 : 0);
  return bits;
}

/// Whether its rule can name only another member of its struct.
bool is_own_cursor(const slot& member) {
  const site& how = *member.site;
  return how.shape == shape::into && how.storage == storage::raw && how.alternatives == 1 &&
         !how.is_void && how.names == names_self && member.self != slot::outside;
}

bool ends_in_leaves(const layout& type) {
  return has_few_slots(type) && leads_to_leaf(type.slots[0]) &&
         std::ranges::all_of(type.slots, [](const slot& member) {
           return leads_to_leaf(member) || is_own_cursor(member);
         });
}

std::uint16_t cursor_slots(const layout& type) {
  return ends_in_leaves(type) ? slots_where(type, is_own_cursor) : 0;
}

bool has_bools_in_leaves(const layout& type) {
  return std::ranges::any_of(type.slots, [](const slot& member) {
    return leads_to_leaf(member) && !member.site->target->bools.empty();
  });
}

bool may_end_in_pools(const layout& type) {
  return has_few_slots(type) && std::ranges::all_of(type.slots, [](const slot& member) {
           return leads_to_leaf(member) || member.site->may_be_pooled();
         });
}

bool points_at_leaves(const layout& type) {
  if (!is_small(type) || type.slots.size() != 1) return false;
  const site& how = *type.slots[0].site;
  return how.is_plain && how.shape == shape::one && ends_in_leaves(*how.target) &&
         !reads_its_holder(*how.target) &&
         std::ranges::max(how.target->alignment) <= most_leaf_alignment;
}

bool is_bare_pointer(const site& how) {
  return how.is_plain && how.shape == shape::one && how.evaluate == nullptr &&
         how.starts_with_address;
}

bool is_node(const layout& type) {
  return has_few_slots(type) &&
         std::ranges::all_of(type.slots, [&, &first = type.slots[0]](const slot& member) {
           const site& how = *member.site;
           return is_bare_pointer(how) && how.target == &type &&
                  how.read_only == first.site->read_only &&
                  (how.travels & member.travels) == (first.site->travels & first.travels);
         });
}

bool is_an_end(const site& how) {
  return how.target->slots.empty() && how.target->bools.empty() &&
         (how.shape != shape::one || !how.borrows());
}

bool is_link(const site& how) { return is_bare_pointer(how) && !is_an_end(how); }

bool may_be_chained(const layout& type) {
  return type.slots.size() <= most_leaf_slots &&
         std::ranges::all_of(type.slots, [](const slot& member) {
           return is_link(*member.site) ||
                  std::ranges::all_of(std::span(member.site, member.site->alternatives), is_an_end);
         });
}

std::uint16_t link_slots(const layout& type) {
  const auto holds_link = [](const slot& member) { return is_link(*member.site); };
  return may_be_chained(type) ? slots_where(type, holds_link) : 0;
}

bool is_in_chains(const layout& type) {
  std::vector<const layout*> reached = {&type};
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (std::size_t i = 0; i != reached.size(); ++i) {
    for (unsigned left = link_slots(*reached[i]); left != 0; left &= left - 1) {
      const layout* const target = reached[i]->slots[std::countr_zero(left)].site->target;
      if (target == &type) return true;
      if (std::ranges::count(reached, target) == 0) reached.push_back(target);
    }
  }
  return false;
}

/// A site for each alternative of each slot, in all the kinds of block that a root leads to.
std::vector<const site*> members_below(const layout& root) {
  std::vector<const layout*> blocks = {&root};
  std::vector<const site*> members;
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (std::size_t i = 0; i != blocks.size(); ++i) {
    for (const slot& member : blocks[i]->slots) {
      for (const site& how : std::span(member.site, member.site->alternatives)) {
        members.push_back(&how);
        if (std::ranges::count(blocks, how.target) == 0) blocks.push_back(how.target);
      }
    }
  }
  return members;
}

/// Lists a type if one member, or the root, may have an array of it that another points into. One
/// whose rules read their holder must be walked under each holder.
void list_if_pooled(root_type& root, const layout& type, std::span<const site* const> members) {
  int arrays = 0;
  bool has_slices = false;
  bool is_pointed_at = false;
  for (const site* how : members) {
    if (how->target != &type) continue;
    arrays += how->shape != shape::one ? 1 : 0;
    (how->shape == shape::one ? is_pointed_at : has_slices) |= how->may_be_pooled();
  }
  if (type.contextual || (!is_pointed_at && !has_slices)) return;
  const bool has_pool = arrays > (is_pointed_at ? 0 : 1);
  if (has_pool || &type == &root.type()) root.pooled.push_back({&type, is_pointed_at, !has_pool});
}

/// Other threads may be reading what an earlier root has set.
template <class T>
void set_once(T& property, T value) {
  if (property != value) property = value;
}

}  // namespace

void classify(root_type& root) {
  const std::vector<const site*> members = members_below(root.type());
  for (const layout* type : root.layouts) {
    set_once(type->contextual, reads_its_holder(*type));
    set_once(type->ends_in_leaves, ends_in_leaves(*type));
    set_once(type->cursor_slots, cursor_slots(*type));
    set_once(type->has_bools_in_leaves, has_bools_in_leaves(*type));
    set_once(type->may_end_in_pools, may_end_in_pools(*type));
    set_once(type->points_at_leaves, points_at_leaves(*type));
    set_once(type->is_node, is_node(*type));
    set_once(type->may_be_chained, may_be_chained(*type));
    set_once(type->link_slots, link_slots(*type));
    set_once(type->is_in_chains, is_in_chains(*type));
    root.has_nodes |= type->is_node;
    root.has_chains |= type->is_in_chains;
    list_if_pooled(root, *type, members);
  }
}

}  // namespace ferry::detail
