#include <ferry/base/copy.h>
#include <ferry/format/header.h>
#include <ferry/walk/flow.h>
#include <ferry/walk/groups.h>
#include <ferry/walk/leaves.h>

#include <bit>
#include <utility>

namespace ferry::detail {
namespace {

leaf_kind kind_of(const sheet& part, std::size_t index, geometry in) {
  const slot& member = part.type->slots[index];
  const site& how = *member.site;
  block model = model_record(
      how, in, flow_below(part.flow, member, how) | (part.grows(index) ? block::growable : 0));
  if (part.alignment(index) > model.alignment()) model.alignment_log = part.alignment_logs[index];
  block filled = model;
  filled.count = 1;
  const std::uint64_t size = how.target->size[in];
  return {size,
          how.terminated ? size : 0,
          alignment_in(in, filled) - 1,
          group_of(filled),
          group_of(model),
          model,
          (part.inner_slots() >> index & 1) != 0,
          part.arrays[index],
          nullptr,
          {}};
}

}  // namespace

leaf_column::leaf_column(const table& records, const sheet& part)
    : table_(records),
      first_(part.children.first - records.size()),
      slots_(part.type->slots.size()),
      inner_(part.inner_slots()),
      are_kinds_mixed_(part.growable != 0) {
  for (const group which : all_groups) tallies_[which].end = part.shares[which].start;
  for (std::size_t s = 0; s != slots_; ++s) {
    leaf_kind& kind = kinds_[s] = kind_of(part, s, records.arena_geometry);
    if ((part.pooled >> s & 1) != 0) {
      kind.pool = &records[part.pools[s]];
      kind.per_host_element = exact_divisor(kind.pool->type().size[host_geometry]);
    }
    const layout& type = kind.model.type();
    if (!kind.is_inner && type.pointer_free && !type.dense) gapped_ |= 1 << s;
    const leaf_kind& first = kinds_[0];
    are_kinds_dense_ &=
        kind.terminator == 0 && kind.low_bits == first.low_bits && (kind.size & kind.low_bits) == 0;
    are_kinds_alike_ &= kind.size == first.size && kind.terminator == first.terminator &&
                        kind.low_bits == first.low_bits;
    are_kinds_mixed_ |= !kind.is_inner && kind.where != first.where;
  }
}

FERRY_INLINE void leaf_column::place_any(std::size_t i, const leaf_kind& kind) {
  const auto [count, spare] = sizes(i);
  const std::uint64_t capacity = std::uint64_t{count} + spare;
  bytes_[i] = count * kind.size;
  offsets_[i] = empty_target;
  if (capacity == 0) return;
  tally& so_far = tallies_[static_cast<group>(choose(count != 0, static_cast<unsigned>(kind.where),
                                                     static_cast<unsigned>(kind.where_unfilled)))];
  offsets_[i] = align_up(so_far.end, kind.low_bits + 1);
  so_far.end = offsets_[i] + capacity * kind.size + kind.terminator;
  so_far.unfilled += spare * kind.size;
  so_far.low_bits |= kind.low_bits;
  ++so_far.blocks;
  so_far.roomy += spare != 0 ? 1 : 0;
}

void leaf_column::place_rare(std::size_t i, const leaf_kind& kind) {
  place_any(i, kind);
  has_other_leaves_ |= offsets_[i] != empty_target;
}

/// For kinds that grow, or that go to several groups.
void leaf_column::place_mixed() {
  for (std::size_t i = 0, size = size_; i != size;) {
    for (const leaf_kind& kind : kinds()) {
      if (!kind.is_inner) place_any(i, kind);
      ++i;
    }
  }
  has_other_leaves_ = true;
  is_regular_ = false;
}

/// Most leaves are short and all go to one group, whose tally can then stay in registers.
/// With `Pads` it also takes empty ones, which come at random, without a branch.
template <bool Pads, bool HasInner, class Kinds>
FERRY_INLINE void leaf_column::place(const Kinds kinds) {
  tally& main = tallies_[kinds[0].where];
  std::uint64_t end = main.end;
  std::uint64_t low_bits = Pads ? 0 : kinds[0].low_bits;
  std::uint64_t blocks = 0;
  const leaf* const all = leaves();
  const auto take = [&](std::size_t i, const leaf_kind& kind) FERRY_INLINE_LAMBDA {
    const std::uint64_t count = all[i].count();
    if (HasInner && kind.is_inner) return;
    const bool is_short = Pads ? count <= leaf::most_elements : count - 1 < leaf::most_elements;
    if (!is_short) [[unlikely]] {
      main.end = end;
      place_rare(i, kind);
      end = main.end;
      return;
    }
    const std::uint64_t filled = Pads ? mask_if(count != 0) : ~std::uint64_t{0};
    const std::uint64_t padding = Pads ? kind.low_bits & filled : 0;
    end = (end + padding) & ~padding;
    offsets_[i] = blend(filled, end, empty_target);
    bytes_[i] = count * kind.size;
    end += count * kind.size + (Pads ? kind.terminator & filled : 0);
    low_bits |= padding;
    blocks -= filled;
  };
#pragma GCC unroll 4
  for (std::size_t i = 0, size = size_; i < size; i += kinds.size()) {
    for (std::size_t s = 0; s != kinds.size(); ++s) take(i + s, kinds[s]);
  }
  main.end = end;
  main.blocks += blocks;
  main.low_bits |= low_bits;
  is_regular_ = blocks == size_;
}

void leaf_column::place_in_pool(std::size_t slot) {
  const leaf_kind kind = kinds_[slot];
  const auto begin = reinterpret_cast<std::uintptr_t>(kind.pool->address);
  const std::uint64_t start = kind.pool->offset;
  const leaf* const all = leaves();
  for (std::size_t i = slot, size = size_, step = slots_; i < size; i += step) {
    const std::uint64_t index =
        kind.per_host_element(reinterpret_cast<std::uintptr_t>(all[i].address()) - begin);
    offsets_[i] = choose(all[i].count() != 0, start + index * kind.size, empty_target);
    bytes_[i] = 0;
  }
}

/// The elements of a leaf are as large in an arena as on the host.
void leaf_column::place_cursors(std::size_t slot) {
  const std::size_t back = slot - kinds_[slot].array;
  const leaf* const all = leaves();
  for (std::size_t i = slot, size = size_, step = slots_; i < size; i += step) {
    const std::uint64_t distance =
        all[i].bits - reinterpret_cast<std::uintptr_t>(all[i - back].address());
    offsets_[i] = choose(both(bytes_[i - back] != 0, all[i].bits != 0),
                         offsets_[i - back] + distance, empty_target);
    bytes_[i] = 0;
  }
}

void leaf_column::advance(std::size_t rows) {
  first_ += std::exchange(size_, rows * slots_);
  has_other_leaves_ = inner_ != 0;
  const bool pads = !are_kinds_dense_ || !is_regular_;  // A column is much like the last.
  for (std::size_t at = 0; at < size_ * sizeof(leaf); at += 64)
    prefetch_at(reinterpret_cast<const std::byte*>(leaves()), prefetch_distance + at);
  if (are_kinds_mixed_) {
    place_mixed();
  } else if (inner_ != 0) {
    is_regular_ = false;
    if (std::cmp_less(std::popcount(inner_), slots_)) place<true, true>(kinds());
  } else if (are_kinds_alike_) {
    const std::array only{kinds_[0]};
    pads ? place<true, false>(only) : place<false, false>(only);
  } else {
    pads ? place<true, false>(kinds()) : place<false, false>(kinds());
  }
  for (unsigned left = inner_; left != 0; left &= left - 1) {
    const std::size_t slot = std::countr_zero(left);
    kinds_[slot].pool != nullptr ? place_in_pool(slot) : place_cursors(slot);
  }
}

void leaf_column::leave_out(unsigned slots) {
  for (; slots != 0; slots &= slots - 1) {
    for (std::size_t i = std::countr_zero(slots); i < size_; i += slots_) bytes_[i] = 0;
    is_regular_ = false;
  }
}

void measure_leaves(const table& records, sheet& part) {
  if (std::cmp_equal(std::popcount(part.pooled), part.type->slots.size())) return;
  leaf_column leaves(records, part);
  for (std::size_t row = 0; row < part.rows; row += column_length)
    leaves.advance(part.column_from(row));
  part.sizes = leaves.tallies();
  for (const tally& next : part.sizes) part.filled += part.type->points_at_leaves ? next.blocks : 0;
}

}  // namespace ferry::detail
