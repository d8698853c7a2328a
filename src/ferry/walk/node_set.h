#pragma once

#include <ferry/base/branchless.h>
#include <ferry/base/flag.h>
#include <ferry/base/memory.h>
#include <ferry/format/config.h>
#include <ferry/walk/index_set.h>
#include <ferry/walk/table.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

namespace ferry::detail {

/// Finds the number of a node that a walk has met before.
class node_set {
 public:
  /// It starts with the seeds.
  node_set(const table& records, std::uint32_t expected);

  /// Makes room for the targets of this many more slots.
  void reserve(std::uint64_t slots);

  FERRY_INLINE void prefetch(const std::byte* node) const { known_.prefetch(entry_of(node, 0)); }

  /// On one thread: the number of a target, which is `next` if it is new.
  FERRY_INLINE std::uint32_t number_of(const std::byte* target, std::uint32_t next) {
    if (target == nullptr) return 0;
    const auto [kept, lost] = known_.insert<false>(
        entry_of(target, next), [&](std::uint32_t n) { return graph_.addresses[n] == target; });
    if (lost != index_set::none) raise_flag(has_repeats_);
    return kept;
  }

  /// Threads share the slots of a wave in three steps, each of which ends before the next starts:
  /// they fill the result of `start` and `enter` them; they number each `new_target`; they
  /// `finish`.
  std::span<const std::byte*> start(std::size_t slots);
  void enter(wave slots);

  /// A slot's target, or null if an earlier slot leads there too.
  FERRY_INLINE const std::byte* new_target(std::size_t slot) const {
    return reinterpret_cast<const std::byte*>(choose(
        same_as_[slot] == index_set::none, reinterpret_cast<std::uintptr_t>(targets_[slot]), 0));
  }

  /// Fills in the `numbers`, which are of the whole wave, of the targets that were not new.
  void finish(wave slots, std::span<std::uint32_t> numbers);

  bool has_repeats() const { return has_repeats_; }

 private:
  FERRY_INLINE static index_set::entry entry_of(const std::byte* node, std::uint32_t number) {
    return index_set::entry::of(reinterpret_cast<std::uintptr_t>(node), number);
  }

  const std::byte*& address_of(std::uint32_t number) const {
    return number < stand_ins_ ? graph_.addresses[number] : targets_[number - stand_ins_];
  }

  const node_graph& graph_;
  unsigned threads_;
  index_set known_;
  std::atomic<bool> has_repeats_ = false;

  /// A wave's slots are numbered from here on, past any number that the wave can give a node.
  std::uint32_t stand_ins_ = 0;
  raw_vector<const std::byte*> targets_;
  raw_vector<std::uint32_t> same_as_;  ///< For each slot, an earlier number for its target.
};

}  // namespace ferry::detail
