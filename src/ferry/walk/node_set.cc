#include <ferry/walk/node_set.h>
#include <ferry/walk/nodes.h>

#include <algorithm>

namespace ferry::detail {

node_set::node_set(const table& records, std::uint32_t expected)
    : graph_(*records.nodes), threads_(records.threads), known_(expected) {
  reserve(0);
  share_nodes(records, {1, graph_.size()}, [this](wave part) {
    for (std::uint32_t n = part.first; n != part.last; ++n)
      known_.insert<true>(entry_of(graph_.addresses[n], n), [](std::uint32_t) { return false; });
  });
}

/// The set has twice the room that it is asked for, and few waves have only new targets.
void node_set::reserve(std::uint64_t slots) { known_.reserve(graph_.size() + slots / 2, threads_); }

std::span<const std::byte*> node_set::start(std::size_t slots) {
  reserve(slots);
  stand_ins_ = graph_.size() + slots;
  targets_.resize(slots);
  same_as_.resize(slots);
  return targets_;
}

void node_set::enter(wave slots) {
  std::fill(same_as_.begin() + slots.first, same_as_.begin() + slots.last, index_set::none);
  const auto later = [&](std::uint32_t i) { return targets_[std::min(i, slots.last - 1)]; };
  for (std::uint32_t i = slots.first; i != slots.last; ++i) {
    prefetch(later(i + 24));
    __builtin_prefetch(&address_of(known_.likely_equal(entry_of(later(i + 8), 0))));
    if (targets_[i] == nullptr) continue;
    const auto [kept, lost] =
        known_.insert<true>(entry_of(targets_[i], stand_ins_ + i),
                            [&](std::uint32_t other) { return address_of(other) == targets_[i]; });
    if (lost != index_set::none) same_as_[lost - stand_ins_] = kept;
  }
}

void node_set::finish(wave slots, std::span<std::uint32_t> numbers) {
  for (std::uint32_t i = slots.first; i != slots.last; ++i) {
    prefetch(targets_[std::min(i + 16, slots.last - 1)]);
    std::uint32_t first = same_as_[i];
    if (first == index_set::none) {
      if (numbers[i] != 0) known_.renumber(entry_of(targets_[i], stand_ins_ + i), numbers[i]);
      continue;
    }
    while (first >= stand_ins_ && same_as_[first - stand_ins_] != index_set::none)
      first = same_as_[first - stand_ins_];
    numbers[i] = first >= stand_ins_ ? numbers[first - stand_ins_] : first;
    raise_flag(has_repeats_);
  }
}

}  // namespace ferry::detail
