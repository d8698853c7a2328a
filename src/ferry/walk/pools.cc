#include <ferry/base/sort_by_start.h>
#include <ferry/walk/flow.h>
#include <ferry/walk/pools.h>
#include <ferry/walk/ranges.h>
#include <ferry/walk/sheets.h>

#include <algorithm>

namespace ferry::detail {
namespace {

constexpr unsigned most_levels = 16;
constexpr std::uint32_t most_records = 1 << 18;

/// Many arrays of one type are seldom each other's slices, so few of those are worth a sort.
constexpr std::uint32_t most_records_for_slices = 1024;

}  // namespace

pool_set::pool_set(table& records, std::span<const pooled_type> types)
    : table_(records), types_(types), is_open_(std::ranges::any_of(types, [&](pooled_type next) {
        return !next.needs_root || records[0].count > 1;
      })) {}

bool pool_set::has_pools_of(const layout& type) const {
  return std::ranges::find(held_, &type) != held_.end();
}

/// An array that may end in pools is taken too, because that keeps such arrays apart.
bool pool_set::may_be_pool(std::uint32_t index) const {
  const block& record = table_[index];
  if (record.count < 2 || !has_memory(record) || record.site().storage > storage::sequence ||
      record.site().shape == shape::into) {
    return false;
  }
  const auto known = std::ranges::find(types_, &record.type(), &pooled_type::type);
  return (known != types_.end() && (known->is_pointed_at || index < most_records_for_slices)) ||
         may_end_in_pools(table_, record);
}

std::span<const std::uint32_t> pool_set::add_level(std::uint32_t first) {
  is_open_ = ++levels_ != most_levels && table_.size() < most_records;
  newest_.clear();
  const std::size_t before = pools_.size();
  const wave level{first, std::min(table_.size(), most_records)};
  for (const std::uint32_t i :
       list_placed(table_, level, [this](std::uint32_t next) { return may_be_pool(next); })) {
    const block& record = table_[i];
    const auto begin = reinterpret_cast<std::uintptr_t>(record.address);
    const std::uint64_t size = record.type().size[table_.side.geometry()];
    pools_.push_back({begin, begin + record.count * size, record.count, exact_divisor(size),
                      &record.type(), i, record.flags});
  }
  if (pools_.size() == before) return {};

  std::vector<pool> scratch(pools_.size() > few_to_sort ? pools_.size() : 0);
  sort_by_start<pool>(pools_, scratch);
  auto kept = pools_.begin();
  for (const pool& next : std::span(pools_).subspan(1)) {
    if (next.begin >= kept->end) {
      *++kept = next;
    } else if (kept->record >= first && (next.record < first || next.count > kept->count)) {
      *kept = next;
    }
  }
  pools_.erase(kept + 1, pools_.end());
  for (const pool& next : pools_) {
    if (next.record < first) continue;
    newest_.push_back(next.record);
    if (!has_pools_of(*next.type) && std::ranges::count(types_, next.type, &pooled_type::type) != 0)
      held_.push_back(next.type);
  }
  return newest_;
}

const pool& pool_set::around(const std::byte* address) const {
  static constexpr pool none;
  const auto after =
      std::ranges::upper_bound(pools_, reinterpret_cast<std::uintptr_t>(address), {}, &pool::begin);
  return after == pools_.begin() ? none : after[-1];
}

bool pool_set::assign(sheet& part, std::size_t slot) const {
  const detail::slot& member = part.type->slots[slot];
  const layout& type = *member.site->target;
  const std::uint8_t flow = flow_below(part.flow, member, *member.site);
  pool_finder find(*this);
  const pool* shared = nullptr;
  bool is_first = true;
  for (std::size_t i = part.children.first - table_.size() + slot,
                   end = part.children.last - table_.size(), step = part.type->slots.size();
       i < end; i += step) {
    const std::uint64_t count = table_.sizes_of_leaf(i).count;
    if (count == 0) continue;
    const pool* const found = find(type, flow, table_.leaves[i].address(), count);
    if (std::exchange(is_first, false)) {
      // A later leaf that is plain and in a pool will clash with it, and that stops the walk.
      if (found == nullptr && type.pointer_free) return true;
      shared = found;
    }
    if (found != shared) return false;
  }
  if (shared == nullptr) return true;
  shared->note_use();
  part.pools[slot] = shared->record;
  part.pooled |= 1 << slot;
  return true;
}

bool pool_set::assign(sheet& part) const {
  for (std::size_t s = 0; s != part.type->slots.size(); ++s) {
    const site& how = *part.type->slots[s].site;
    const bool is_usual =
        !part.grows(s) && part.alignment(s) <= how.target->alignment[table_.arena_geometry];
    if (is_usual && serves(how) && !assign(part, s)) return false;
  }
  return true;
}

void pool_set::note_uses() const {
  for (const pool& next : pools_) {
    if (next.is_used) table_[next.record].flags |= block::contested;
  }
}

}  // namespace ferry::detail
