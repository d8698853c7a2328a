#include <ferry/base/out_of_memory.h>
#include <ferry/describe/entry.h>
#include <ferry/format/error.h>
#include <ferry/layout/agreement.h>
#include <ferry/layout/root_type.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <unordered_set>

namespace ferry::detail {
namespace {

std::span<const site> alternatives_of(const layout& type) {
  if (type.form != form::slot) return {};
  return {type.slots[0].site, type.slots[0].site->alternatives};
}

/// Lists the layouts that a root leads to, in order of discovery, and hashes them.
class explorer {
 public:
  explicit explorer(root_type& root) : root_(root) {}

  void explore() {
    list(root_.type());
    if (root_.context != nullptr) list(*root_.context);
    std::string text = root_.context != nullptr ? "context\n" : "";
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
    for (std::size_t i = 0; i != root_.layouts.size(); ++i) text += visit(*root_.layouts[i]);
    root_.fingerprint = key_of(text);
  }

 private:
  void list(const layout& type) {
    if (listed_.insert(&type).second) root_.layouts.push_back(&type);
  }

  /// Spells out a layout. Only structs are numbered, because whether two members share the layout
  /// of a scalar or container depends on type aliases that make no difference to the bytes.
  std::string spell(const layout& type) {
    list(type);
    const bool may_recur = type.form == form::fields && !type.slots.empty();
    if (!may_recur) return definition(type);
    return "#" + std::to_string(structs_.try_emplace(&type, structs_.size()).first->second);
  }

  std::string definition(const layout& type) {
    std::string text = type.name + ':' + std::to_string(type.size[flat_geometry]) + '{';
    for (const field& member : type.fields) {
      text += member.name + '@' + std::to_string(member.offset[flat_geometry]) + '*' +
              std::to_string(member.count) + '=' + spell(*member.type) + member.rule + ';';
    }
    for (const site& alternative : alternatives_of(type)) {
      if (alternative.target == nullptr) alternative.target = &alternative.find_target();
      text += static_cast<char>('a' + static_cast<int>(alternative.storage));
      text += (alternative.read_only ? "const " : " ") + spell(*alternative.target) + ';';
    }
    std::erase(text, ' ');
    return text + '}';
  }

  std::string visit(const layout& type) {
    if (!layouts_agree(type.identity)) {
      throw error(type.name.empty() ? "a struct" : type.name,
                  "its layout differs between two source files",
                  "declare it the same way for nvcc and for the host compiler");
    }
    root_.has_bools |= !type.bools.empty();
    root_.has_opaque |= type.has_opaque;
    for (const slot& member : type.slots) {
      const storage how = member.site->storage;
      root_.borrows |= member.site->borrows();
      root_.is_named |= (member.site->names & names_root) != 0;
      root_.has_compact |= member.site->is_compact;
      root_.has_keys |= member.site->keyed;
      const bool is_raw = how == storage::raw && !member.site->polymorphic && !member.site->pinned;
      if (!is_raw && how != storage::when && root_.not_native.empty()) {
        root_.not_native = type.name + member.name;
      }
    }
    const bool is_first = &type == &root_.type() || &type == root_.context;
    const bool is_struct = type.form == form::fields && !type.slots.empty();
    return is_first || is_struct ? definition(type) + '\n' : "";
  }

  root_type& root_;
  std::unordered_set<const layout*> listed_;
  std::unordered_map<const layout*, std::size_t> structs_;
};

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

bool ends_in_leaves(const layout& type) {
  return has_few_slots(type) && std::ranges::all_of(type.slots, leads_to_leaf);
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

bool points_at(const layout& type, const site& how) {
  return how.is_plain && how.shape == shape::one && how.target == &type &&
         how.evaluate == nullptr && how.starts_with_address;
}

bool is_node(const layout& type) {
  return has_few_slots(type) &&
         std::ranges::all_of(type.slots, [&, &first = type.slots[0]](const slot& member) {
           const site& how = *member.site;
           return points_at(type, how) && how.read_only == first.site->read_only &&
                  (how.travels & member.travels) == (first.site->travels & first.travels);
         });
}

std::uint16_t chain_slots(const layout& type) {
  const auto is_an_end = [](const site& how) {
    return how.target->slots.empty() && how.target->bools.empty() &&
           (how.shape != shape::one || !how.borrows());
  };
  std::uint16_t bits = 0;
  for (std::size_t s = 0; type.slots.size() <= most_leaf_slots && s != type.slots.size(); ++s) {
    const site& first = *type.slots[s].site;
    if (points_at(type, first)) {
      bits |= 1 << s;
    } else if (!std::ranges::all_of(std::span(&first, first.alternatives), is_an_end)) {
      return 0;
    }
  }
  return bits;
}

/// The types that one member, or the root, may have an array of, and another may point into. Those
/// whose rules read their holder must be walked under each holder.
std::vector<pooled_type> pooled_types(const root_type& root) {
  std::vector<const layout*> blocks = {&root.type()};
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

  std::vector<pooled_type> result;
  for (const layout* type : blocks) {
    auto arrays = 0;
    auto slices = 0;
    bool is_pointed_at = false;
    for (const site* how : members) {
      if (how->target != type) continue;
      const bool is_array = how->shape != shape::one;
      arrays += is_array ? 1 : 0;
      slices += is_array && how->may_be_pooled() ? 1 : 0;
      is_pointed_at |= !is_array && how->may_be_pooled();
    }
    if (type->contextual || (!is_pointed_at && slices == 0)) continue;
    const bool has_pool = arrays > (is_pointed_at ? 0 : 1);
    if (has_pool || type == &root.type()) result.push_back({type, is_pointed_at, !has_pool});
  }
  return result;
}

const root_type& build(const layout& (*root)(), const layout& (*context)()) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  auto result = std::make_unique<root_type>();
  const detail::site to_root{.target = &root(), .shape = shape::one};
  result->site = &enrol({&to_root, 1});
  result->context = context != nullptr ? &context() : nullptr;
  explorer(*result).explore();
  for (const layout* type : result->layouts) {
    // Other threads may be reading what an earlier root has set.
    if (!type->contextual && reads_its_holder(*type)) type->contextual = true;
    if (!type->ends_in_leaves && ends_in_leaves(*type)) type->ends_in_leaves = true;
    if (!type->may_end_in_pools && may_end_in_pools(*type)) type->may_end_in_pools = true;
    if (!type->points_at_leaves && points_at_leaves(*type)) type->points_at_leaves = true;
    if (!type->is_node && is_node(*type)) type->is_node = true;
    if (type->chain_slots != chain_slots(*type)) type->chain_slots = chain_slots(*type);
    result->has_nodes |= type->is_node;
    result->has_chains |= type->chain_slots != 0;
    for (const site& how : alternatives_of(*type)) {
      result->has_pointers |= how.storage <= storage::unique;
      if (how.storage > storage::weak && (type->may_share_state || how.target->may_share_state))
        result->resizes_on_threads = false;
    }
  }
  result->pooled = pooled_types(*result);
  return *result.release();
}

}  // namespace

const root_type& root_type::make(const layout& (*root)(), const layout& (*context)()) {
  return reporting_exhaustion("ferry", [&]() -> const root_type& { return build(root, context); });
}

}  // namespace ferry::detail
