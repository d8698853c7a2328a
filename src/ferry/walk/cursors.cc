#include <ferry/walk/cursors.h>
#include <ferry/walk/flow.h>

#include <algorithm>
#include <bit>
#include <span>
#include <stdexcept>
#include <utility>

namespace ferry::detail {
namespace {

/// Shows which member of `self` a rule names, without reading that: its count is the complement of
/// its offset, which no real count equals. It refuses a rule that looks any further.
class naming_scope final : public scope {
 public:
  using scope::scope;

  rule_values whole(const spot& member) override {
    return {.count = static_cast<std::int64_t>(~member.offset)};
  }

  position outer(const frame&) override { refuse(); }
  spot root(const frame&) override { refuse(); }
  spot context() override { refuse(); }
  spot follow(const spot&, std::int64_t) override { refuse(); }
  std::uint64_t count(const spot&) override { refuse(); }
  std::uintptr_t target(const spot&) override { refuse(); }

 private:
  [[noreturn]] static void refuse() { throw std::range_error("the rule reads through a link"); }
};

bool cursors_fit(const table& records, const sheet& part, std::size_t index) {
  const std::span<const slot> slots = part.type->slots;
  const auto flow_of = [&](std::size_t s) {
    return flow_below(part.flow, slots[s], *slots[s].site);
  };
  const std::size_t array = part.arrays[index];
  if (part.grows(array) || (part.pooled >> array & 1) != 0 ||
      (flow_of(index) & ~flow_of(array)) != 0) {
    return false;
  }
  const exact_divisor per_element(slots[index].site->target->size[host_geometry]);
  bool fit = true;
  for (std::size_t row = part.children.first - records.size(),
                   end = part.children.last - records.size();
       row != end; row += slots.size()) {
    const std::uint64_t count = records.sizes_of_leaf(row + array).count;
    fit &= is_in_array(records.leaves[row + index].address(), records.leaves[row + array].address(),
                       count, per_element) ||
           count == 0;
  }
  return fit;
}

}  // namespace

bool name_one_array(const strided& elements, const slot& cursor, geometry in, column& out) try {
  naming_scope names(in);
  rule_results rules{out.count, out.capacity};
  cursor.site->evaluate(names, elements, cursor, rules);
  const std::uint64_t named = out.count[0];
  std::uint64_t differs = rules.any_alignment ^ 1;
  for (std::uint64_t& count : std::span(out.count, elements.size()))
    differs |= std::exchange(count, 0) ^ named;

  const std::span<const slot> earlier(elements.starts[0].type->slots.data(), &cursor);
  const auto array = std::ranges::find_if(earlier, [&](const slot& member) {
    return member.offset[in] == ~named && leads_to_leaf(member) &&
           member.site->target == cursor.site->target;
  });
  out.array = array - earlier.begin();
  return differs == 0 && rules.capacities == out.capacity && array != earlier.end();
} catch (const std::range_error&) {
  return false;
}

bool cursors_fit(const table& records, const sheet& part) {
  for (unsigned left = part.type->cursor_slots; left != 0; left &= left - 1) {
    if (!cursors_fit(records, part, std::countr_zero(left))) return false;
  }
  return true;
}

}  // namespace ferry::detail
