#include <ferry/base/out_of_memory.h>
#include <ferry/describe/entry.h>
#include <ferry/format/error.h>
#include <ferry/layout/agreement.h>
#include <ferry/layout/classify.h>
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
      if (const site* twin = alternative.by_value; twin != nullptr && twin->target == nullptr)
        twin->target = &twin->find_target();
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
      root_.has_only_plain_slots &= member.site->is_plain;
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

const root_type& build(const layout& (*root)(), const layout& (*context)()) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  auto result = std::make_unique<root_type>();
  const detail::site to_root{.target = &root(), .shape = shape::one};
  result->site = &enrol({&to_root, 1});
  result->context = context != nullptr ? &context() : nullptr;
  explorer(*result).explore();
  for (const layout* type : result->layouts) {
    for (const site& how : alternatives_of(*type)) {
      result->has_pointers |= how.storage <= storage::unique;
      result->borrows_values |= how.borrows() && how.target->pointer_free;
      if (how.storage > storage::weak && (type->may_share_state || how.target->may_share_state))
        result->resizes_on_threads = false;
    }
  }
  classify(*result);
  return *result.release();
}

}  // namespace

const root_type& root_type::make(const layout& (*root)(), const layout& (*context)()) {
  return reporting_exhaustion("ferry", [&]() -> const root_type& { return build(root, context); });
}

}  // namespace ferry::detail
