#include <ferry/layout/layout.h>
#include <ferry/layout/site.h>

#include <algorithm>
#include <utility>

namespace ferry::detail {
namespace {

/// Appends `next`, or lengthens the last run if `next` continues it in both geometries.
void append(std::vector<run>& runs, const run& next) {
  if (next.size == 0 || next.travels == stays) return;
  if (!runs.empty()) {
    run& last = runs.back();
    if (last.travels == next.travels &&
        last.offset + measure{last.size, last.size} == next.offset) {
      last.size += next.size;
      return;
    }
  }
  runs.push_back(next);
}

void sort_and_join(std::vector<run>& runs) {
  std::ranges::sort(runs, {}, [](const run& r) { return r.offset[flat_geometry]; });
  for (const run& next : std::exchange(runs, {})) append(runs, next);
}

std::vector<run> blanks_of(const layout& type, geometry in) {
  std::vector<std::pair<std::uint64_t, std::uint64_t>> covered = {{type.size[in], 0}};
  for (const run& bytes : type.runs) {
    if ((bytes.travels & sends) != 0) covered.emplace_back(bytes.offset[in], bytes.size);
  }
  for (const slot& member : type.slots) {
    if (!member.site->nested())
      covered.emplace_back(member.offset[in], member.site->has_second_word() ? 16 : 8);
  }
  std::ranges::sort(covered);
  std::vector<run> blanks;
  std::uint64_t end = 0;
  for (const auto& [offset, size] : covered) {
    if (offset > end) blanks.push_back({{end, end}, offset - end, sends});
    end = std::max(end, offset + size);
  }
  return blanks;
}

}  // namespace

layout_builder::layout_builder(const outline& outline, form form, std::string name) {
  layout_.identity = outline.identity;
  layout_.size = outline.size;
  layout_.alignment = outline.alignment;
  layout_.may_share_state = outline.may_share_state;
  layout_.form = form;
  layout_.name = std::move(name);
  layout_.has_opaque = form == form::opaque;
  layout_.pointer_free = outline.size[host_geometry] == outline.size[flat_geometry] &&
                         form != form::slot && form != form::skipped;
}

layout_builder& layout_builder::all_bytes() {
  layout_.runs = {{{}, layout_.size[host_geometry], both_ways}};
  return *this;
}

layout_builder& layout_builder::all_bools() {
  layout_.bools = all_bytes().layout_.runs;
  return *this;
}

layout_builder& layout_builder::may_have_more() {
  layout_.gaps_are_padding = false;
  return *this;
}

layout_builder& layout_builder::one_slot(const site& site) {
  layout_.slots.emplace_back().site = &site;
  layout_.slots.back().frozen = site.pinned;
  return *this;
}

layout_builder& layout_builder::member(const field& member, direction travels, bool is_const) {
  const std::size_t first = layout_.slots.size();
  layout_.fields.push_back(member);
  add(*member.type, member.offset, "." + member.name, travels, is_const);
  for (std::size_t i = first; i != layout_.slots.size(); ++i) {
    slot& added = layout_.slots[i];
    if (added.self == slot::outside) {
      added.self = {};
    } else if (added.parent == slot::outside) {
      added.parent = {};
    }
  }
  return *this;
}

layout_builder& layout_builder::part(const field& part, bool is_const) {
  layout_.fields.push_back(part);
  add(*part.type, part.offset, part.name.empty() ? "" : "." + part.name, both_ways, is_const);
  return *this;
}

layout_builder& layout_builder::elements(const layout& element, std::uint64_t count,
                                         std::size_t level) {
  layout_.fields.push_back({"", "", &element, {}, count});
  if (element.dense && (element.bools.empty() || element.size[host_geometry] == 1)) {
    layout_.has_opaque = element.has_opaque;
    if (count == 0) return *this;
    return element.bools.empty() ? all_bytes() : all_bools();
  }
  measure offset = {};
  for (std::uint64_t i = 0; i != count; ++i, offset = offset + element.size) {
    const std::size_t first = layout_.slots.size();
    add(element, offset, "[" + std::to_string(i) + "]", both_ways, false);
    for (std::size_t s = first; s != layout_.slots.size(); ++s) {
      slot& added = layout_.slots[s];
      if (added.self == slot::outside) added.indexes.at(level) = static_cast<std::uint32_t>(i);
    }
  }
  return *this;
}

void layout_builder::add(const layout& inner, measure offset, const std::string& name,
                         direction travels, bool is_const) {
  const unsigned copied = is_const ? travels & sends : travels;
  for (const run& next : inner.runs) {
    append(layout_.runs,
           {offset + next.offset, next.size, static_cast<direction>(next.travels & copied)});
  }
  for (const run& next : inner.bools) {
    append(layout_.bools, {offset + next.offset, next.size, both_ways});
  }
  for (slot next : inner.slots) {
    next.offset = next.offset + offset;
    if (next.self != slot::outside) next.self = next.self + offset;
    if (next.parent != slot::outside) next.parent = next.parent + offset;
    next.travels = static_cast<direction>(next.travels & travels);
    next.frozen |= is_const;
    next.name.insert(0, name);
    layout_.slots.push_back(std::move(next));
  }
  layout_.gaps_are_padding &= inner.gaps_are_padding && copied == both_ways;
  layout_.has_opaque |= inner.has_opaque;
  layout_.may_share_state |= inner.may_share_state;
  layout_.pointer_free &= inner.pointer_free && offset[host_geometry] == offset[flat_geometry];
}

const layout& layout_builder::finish() {
  sort_and_join(layout_.runs);
  sort_and_join(layout_.bools);
  layout_.has_nested =
      std::ranges::any_of(layout_.slots, [](const slot& s) { return s.site->nested(); });
  layout_.dense = layout_.pointer_free && layout_.runs.size() == 1 &&
                  layout_.runs[0].size == layout_.size[host_geometry] &&
                  layout_.runs[0].travels == both_ways;
  // Members of a union, which overlap, can hide that a description leaves one out.
  const auto overlap = [](const run& a, const run& b) {
    return b.offset[flat_geometry] < a.offset[flat_geometry] + a.size;
  };
  layout_.gaps_are_padding =
      layout_.dense || (layout_.gaps_are_padding && layout_.pointer_free &&
                        std::ranges::adjacent_find(layout_.runs, overlap) == layout_.runs.end());
  constexpr std::uint64_t member_cost = 12;
  layout_.copy_cost =
      layout_.size[flat_geometry] +
      (layout_.dense ? 0 : member_cost * (layout_.runs.size() + layout_.slots.size()));
  layout_.blanks = {blanks_of(layout_, host_geometry), blanks_of(layout_, flat_geometry)};
  return *new layout(std::move(layout_));
}

bool leads_to_leaf(const slot& member) {
  const layout& target = *member.site->target;
  return member.site->is_plain && target.pointer_free &&
         std::ranges::max(target.alignment) <= most_leaf_alignment;
}

std::string scalar_name(char family, std::size_t bytes) {
  return family + std::to_string(8 * bytes);
}

}  // namespace ferry::detail
