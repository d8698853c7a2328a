#include <ferry/base/parallel.h>
#include <ferry/walk/duplicates.h>
#include <ferry/walk/expander.h>
#include <ferry/walk/select.h>

#include <atomic>

namespace ferry::detail {

/// The described object that the rules of a contextual block read.
const std::byte* duplicate_finder::holder_of(std::uint32_t index) const {
  for (; index >= table_.roots && !table_[index].has(block::region); index = table_[index].parent) {
    const slot& member = *table_.origin_of(index).at;
    if (member.self == slot::outside) continue;
    const geometry in = table_.side.geometry();
    return table_.slot_address(index) - member.offset[in] + member.self[in];
  }
  return nullptr;
}

FERRY_INLINE index_set::entry duplicate_finder::entry_of(std::uint32_t index) const {
  const block& record = table_[index];
  std::uint64_t key =
      reinterpret_cast<std::uintptr_t>(table_.identity_of(record)) + (record.count << 40);
  if (record.type().contextual) key += 31 * reinterpret_cast<std::uintptr_t>(holder_of(index));
  return index_set::entry::of(key, index);
}

bool duplicate_finder::are_equal(std::uint32_t a, std::uint32_t b) const {
  const block& first = table_[a];
  const block& second = table_[b];
  return &first.type() == &second.type() &&
         table_.identity_of(first) == table_.identity_of(second) && first.count == second.count &&
         first.spare == second.spare && first.alignment_log == second.alignment_log &&
         (!first.type().contextual || holder_of(a) == holder_of(b));
}

/// Returns false if that made a duplicate, of this record or of a later one.
template <bool Concurrent>
FERRY_INLINE bool duplicate_finder::enter(index_set::entry next) {
  const auto [kept, lost] = known_.insert<Concurrent>(
      next, [&](std::uint32_t other) { return are_equal(other, next.index()); });
  if (lost == index_set::none) return true;
  table_[lost].state = state::duplicate;
  table_[lost].link = kept;
  return false;
}

template <bool Concurrent>
FERRY_INLINE std::uint64_t duplicate_finder::drop_part(wave part) {
  std::uint64_t dropped = 0;
  select_groups(table_, part, is_placed, [&](std::span<const std::uint32_t> group) {
    index_set::entry entries[select_length];
    std::size_t size = 0;
    for (const std::uint32_t i : group) {
      if (may_repeat(table_[i].site(), table_.side)) known_.prefetch(entries[size++] = entry_of(i));
    }
    for (const index_set::entry next : std::span(entries, size)) {
      const block& likely = table_[known_.likely_equal(next)];
      __builtin_prefetch(&likely.address);
      __builtin_prefetch(&likely.site_id);
    }
    for (const index_set::entry next : std::span(entries, size))
      dropped += enter<Concurrent>(next) ? 0 : 1;
  });
  return dropped;
}

bool duplicate_finder::drop(std::uint32_t record, std::uint64_t offered) {
  known_.reserve(offered - dropped_, table_.threads);
  const bool is_new = enter<false>(entry_of(record));
  dropped_ += is_new ? 0 : 1;
  return !is_new;
}

void duplicate_finder::drop(wave range, std::uint64_t offered, unsigned threads) {
  known_.reserve(offered - dropped_, table_.threads);
  if (threads == 1) {
    dropped_ += drop_part<false>(range);
    return;
  }
  std::atomic<std::uint64_t> dropped = 0;
  run_ranges(threads, range.last - range.first, 128, [&](std::size_t first, std::size_t last) {
    dropped += drop_part<true>({static_cast<std::uint32_t>(range.first + first),
                                static_cast<std::uint32_t>(range.first + last)});
  });
  dropped_ += dropped;
}

}  // namespace ferry::detail
