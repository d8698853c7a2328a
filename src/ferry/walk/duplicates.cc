#include <ferry/base/parallel.h>
#include <ferry/walk/duplicates.h>
#include <ferry/walk/expander.h>
#include <ferry/walk/select.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <utility>

namespace ferry::detail {
namespace {

std::uint32_t index_in(std::uint64_t entry) { return static_cast<std::uint32_t>(entry) - 1; }

}  // namespace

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

FERRY_INLINE std::uint32_t duplicate_finder::hash_of(std::uint32_t index) const {
  constexpr std::uint64_t golden_ratio = 0x9e37'79b9'7f4a'7c15;
  const block& record = table_[index];
  std::uint64_t key =
      reinterpret_cast<std::uintptr_t>(table_.identity_of(record)) + (record.count << 40);
  if (record.type().contextual) key += 31 * reinterpret_cast<std::uintptr_t>(holder_of(index));
  key = (key ^ key >> 29) * golden_ratio;
  return (key ^ key >> 32) * golden_ratio >> 32;
}

bool duplicate_finder::are_equal(std::uint32_t a, std::uint32_t b) const {
  const block& first = table_[a];
  const block& second = table_[b];
  return &first.type() == &second.type() &&
         table_.identity_of(first) == table_.identity_of(second) && first.count == second.count &&
         first.spare == second.spare && first.alignment_log == second.alignment_log &&
         (!first.type().contextual || holder_of(a) == holder_of(b));
}

template <bool Concurrent, class Equal>
FERRY_INLINE std::uint32_t duplicate_finder::insert(std::uint64_t entry, Equal equal,
                                                    std::uint32_t& kept) {
  for (std::uint64_t i = home(entry);; i = (i + 1) & (entries_.size() - 1)) {
    const std::atomic_ref<std::uint64_t> place(entries_[i]);
    std::uint64_t found = place.load(std::memory_order_acquire);
    while (found == 0 || (found >> 32 == entry >> 32 && equal(index_in(found)))) {
      if (found != 0 && found < entry) {
        kept = index_in(found);
        return index_in(entry);
      }
      if constexpr (Concurrent) {
        if (!place.compare_exchange_weak(found, entry, std::memory_order_acq_rel)) continue;
      } else {
        place.store(entry, std::memory_order_relaxed);
      }
      kept = index_in(entry);
      return index_in(found);
    }
  }
}

template <bool Concurrent>
FERRY_INLINE std::uint64_t duplicate_finder::drop_part(wave part) {
  std::uint64_t dropped = 0;
  select_groups(table_, part, is_placed, [&](std::span<const std::uint32_t> group) {
    std::uint64_t entries[select_length];
    std::size_t size = 0;
    for (const std::uint32_t i : group) {
      if (!needs_visit(table_[i].type(), table_.side)) continue;
      entries[size] = std::uint64_t{hash_of(i)} << 32 | (i + 1);
      __builtin_prefetch(&entries_[home(entries[size++])], 1);
    }
    for (const std::uint64_t entry : std::span(entries, size)) {
      const std::uint64_t first =
          std::atomic_ref(entries_[home(entry)]).load(std::memory_order_relaxed);
      const block& likely =
          table_[choose(first >> 32 == entry >> 32 && first != 0, index_in(first), 0)];
      __builtin_prefetch(&likely.address);
      __builtin_prefetch(&likely.site_id);
    }
    for (const std::uint64_t entry : std::span(entries, size)) {
      std::uint32_t kept = 0;
      const std::uint32_t lost = insert<Concurrent>(
          entry, [&](std::uint32_t other) { return are_equal(other, index_in(entry)); }, kept);
      if (lost == block::none) continue;
      table_[lost].state = state::duplicate;
      table_[lost].link = kept;
      ++dropped;
    }
  });
  return dropped;
}

void duplicate_finder::drop(wave range, std::uint64_t offered, unsigned threads) {
  if (2 * (offered - dropped_) > entries_.size()) grow(offered - dropped_, threads);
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

void duplicate_finder::grow(std::uint64_t size, unsigned threads) {
  constexpr std::size_t grain = 1 << 15;
  constexpr std::uint64_t large = 512;
  const raw_vector<std::uint64_t> old = std::exchange(entries_, {});
  if (size > large) size = std::max(size, expected_);
  entries_.resize(std::max<std::uint64_t>({std::bit_ceil(2 * size), 4 * old.size(), 16}));
  shift_ = 64 - std::countr_zero(entries_.size());
  run_ranges(table_.threads, entries_.size(), grain, [&](std::size_t first, std::size_t last) {
    std::fill(entries_.begin() + first, entries_.begin() + last, 0);
  });
  run_ranges(threads, old.size(), grain, [&](std::size_t first, std::size_t last) {
    const auto never = [](std::uint32_t) { return false; };
    std::uint32_t kept = 0;
    for (const std::uint64_t entry : std::span(old.data() + first, last - first)) {
      if (entry == 0) continue;
      last - first == old.size() ? insert<false>(entry, never, kept)
                                 : insert<true>(entry, never, kept);
    }
  });
}

}  // namespace ferry::detail
