// Turns layouts into a catalog.

#include <ferry/file/catalog.h>
#include <ferry/file/outline.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace ferry::detail {
namespace {

type_kind kind_of_slot(const site& first) {
  if (first.nested()) return type_kind::choice;
  switch (first.shape) {
    case shape::one:
      return type_kind::pointer;
    case shape::array:
      return type_kind::array_pointer;
    case shape::c_string:
      return type_kind::text_pointer;
    case shape::into:
      return type_kind::cursor;
    default:
      return first.is_compact ? type_kind::compact_container : type_kind::container;
  }
}

type_kind kind_of(const layout& type) {
  switch (type.form) {
    case form::scalar:
      return type_kind::number;
    case form::elements:
      return type_kind::array;
    case form::slot:
      return kind_of_slot(*type.slots[0].site);
    case form::fields:
      return type.name.empty() || type.name == "pair" || type.name == "tuple"
                 ? type_kind::group
                 : type_kind::structure;
    default:
      return type_kind::bytes;
  }
}

std::string name_of_slot(const layout& type) {
  const site& first = *type.slots[0].site;
  switch (first.storage) {
    case storage::raw:
      return "*";
    case storage::weak:
      return "weak_ptr";
    case storage::shared:
      return "shared_ptr";
    case storage::unique:
      return "unique_ptr";
    default:
      return !first.keyed && is_node(*first.target) ? "list" : type.name;
  }
}

class cataloguer {
 public:
  catalog run(const root_type& root) {
    result_.root = index_of(root.type());
    if (root.context != nullptr) result_.context = index_of(*root.context);
    for (std::uint32_t i = 0; i != layouts_.size(); ++i) {
      if (layouts_[i]->form == form::slot) add_targets(i, *layouts_[i]->slots[0].site);
    }
    return std::move(result_);
  }

 private:
  /// Lists a type after those that lie inside it. Targets wait, because they may recur.
  std::uint32_t index_of(const layout& type) {
    if (const auto known = indexes_.find(&type); known != indexes_.end()) return known->second;
    type_entry entry{.name = type.form == form::slot ? name_of_slot(type) : type.name,
                     .kind = kind_of(type),
                     .size = type.size[flat_geometry],
                     .parts = {}};
    for (const field& member : type.fields) {
      entry.count = member.count;
      entry.parts.push_back(
          {member.name, member.rule, index_of(*member.type), member.offset[flat_geometry]});
      std::ranges::replace_if(
          entry.parts.back().rule, [](unsigned char c) { return c < ' '; }, ' ');
    }
    result_.types.push_back(std::move(entry));
    layouts_.push_back(&type);
    return indexes_[&type] = layouts_.size() - 1;
  }

  void add_targets(std::uint32_t slot, const site& first) {
    result_.types[slot].read_only = first.read_only;
    for (const site& next : std::span(&first, first.alternatives)) {
      const layout& held = *next.target;
      const std::uint32_t target = index_of(is_node(held) ? *held.slots[0].site->target : held);
      result_.types[slot].parts.push_back({"", "", target, next.payload});
    }
  }

  catalog result_;
  std::vector<const layout*> layouts_;
  std::unordered_map<const layout*, std::uint32_t> indexes_;
};

}  // namespace

catalog catalog_of(const root_type& type) { return cataloguer().run(type); }

}  // namespace ferry::detail
