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

bool ends_in_leaves(const layout& type) {
  return is_small(type) && !type.slots.empty() && type.slots.size() <= most_leaf_slots &&
         std::ranges::all_of(type.slots, [](const slot& member) {
           const layout& target = *member.site->target;
           return member.site->is_plain && target.dense && target.bools.empty() &&
                  std::ranges::max(target.alignment) <= most_leaf_alignment;
         });
}

bool points_at_leaves(const layout& type) {
  if (!is_small(type) || type.slots.size() != 1) return false;
  const site& how = *type.slots[0].site;
  return how.is_plain && how.shape == shape::one && ends_in_leaves(*how.target) &&
         !reads_its_holder(*how.target) &&
         std::ranges::max(how.target->alignment) <= most_leaf_alignment;
}

bool is_node(const layout& type) {
  return is_small(type) && !type.slots.empty() && type.slots.size() <= most_leaf_slots &&
         std::ranges::all_of(type.slots, [&, &first = type.slots[0]](const slot& member) {
           const site& how = *member.site;
           return how.is_plain && how.shape == shape::one && how.target == &type &&
                  how.evaluate == nullptr && how.starts_with_address &&
                  how.read_only == first.site->read_only &&
                  (how.travels & member.travels) == (first.site->travels & first.travels);
         });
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
    if (!type->points_at_leaves && points_at_leaves(*type)) type->points_at_leaves = true;
    if (!type->is_node && is_node(*type)) type->is_node = true;
    result->has_nodes |= type->is_node;
    for (const site& how : alternatives_of(*type)) {
      result->has_pointers |= how.storage <= storage::unique;
      if (how.storage > storage::weak && (type->may_share_state || how.target->may_share_state))
        result->resizes_on_threads = false;
    }
  }
  return *result.release();
}

}  // namespace

const root_type& root_type::make(const layout& (*root)(), const layout& (*context)()) {
  return reporting_exhaustion("ferry", [&]() -> const root_type& { return build(root, context); });
}

}  // namespace ferry::detail
