#pragma once

#include <ferry/base/branchless.h>
#include <ferry/base/exact_divisor.h>
#include <ferry/base/flag.h>
#include <ferry/walk/table.h>

#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

// Pointers and spans often lead to whole elements of an array that has a record of its own: a
// *pool*. They are then *pooled*: they take up no room in the arena, what they lead to is walked
// with the pool, and they need no check for overlap.

namespace ferry::detail {

struct pool {
  /// Which element starts at `address`. If none does, it is past the last.
  FERRY_INLINE std::uint64_t index_of(const std::byte* address) const {
    return per_element(reinterpret_cast<std::uintptr_t>(address) - begin);
  }

  FERRY_INLINE bool has(const std::byte* address, std::uint64_t elements) const {
    const std::uint64_t index = index_of(address);
    return both(index < count, elements <= count - index);
  }

  /// Whether it may hold blocks of this type, which travel these ways.
  FERRY_INLINE bool suits(const layout& target, std::uint8_t wanted) const {
    return both(type == &target, (wanted & block::flow & ~flow) == 0);
  }

  /// Safe from many threads.
  FERRY_INLINE void note_use() const { raise_flag(std::atomic_ref(is_used)); }

  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
  std::uint64_t count = 0;
  exact_divisor per_element = {};
  const layout* type = nullptr;
  std::uint32_t record = 0;
  std::uint8_t flow = 0;
  mutable bool is_used = false;
};

/// The pools of a walk. It takes them from the first levels, each once it is whole, so that which
/// blocks are pooled depends on neither threads nor addresses.
class pool_set {
 public:
  /// The table has only its roots. With no `types`, the set stays empty.
  pool_set(table& records, std::span<const pooled_type> types);

  bool is_open() const { return is_open_; }

  /// Takes the arrays among the records from `first` on, and returns those that it kept. Of two
  /// that overlap it keeps the older, or else the longer. It closes once the walk is deep or large.
  std::span<const std::uint32_t> add_level(std::uint32_t first);

  void close() { is_open_ = false; }

  bool has_pools_of(const layout& type) const;

  /// Whether a slot of this site may be pooled.
  FERRY_INLINE bool serves(const site& how) const {
    return !held_.empty() && how.may_be_pooled() && has_pools_of(*how.target);
  }

  /// The pool that an address lies in, or else one that suits nothing.
  const pool& around(const std::byte* address) const;

  /// Sets the `pools` of a sheet whose leaves have been read. Returns false if a slot's leaves are
  /// pooled in more ways than a sheet can say. Safe from many threads.
  bool assign(sheet& part) const;

  /// Marks the pools that have been used as contested.
  void note_uses() const;

 private:
  bool may_be_pool(std::uint32_t index) const;
  bool assign(sheet& part, std::size_t slot) const;

  table& table_;
  std::span<const pooled_type> types_;
  std::vector<pool> pools_;          ///< In order of address, and apart.
  std::vector<const layout*> held_;  ///< Those of the types that it has had pools of.
  std::vector<std::uint32_t> newest_;
  unsigned levels_ = 0;
  bool is_open_;
};

/// Finds the pools of blocks in turn. Most lie in the same one as the last.
class pool_finder {
 public:
  explicit pool_finder(const pool_set& pools) : pools_(pools) {}

  /// The pool of a block that is not empty, or else null.
  FERRY_INLINE const pool* operator()(const layout& type, std::uint8_t flow,
                                      const std::byte* address, std::uint64_t count) {
    if (last_ == nullptr || !last_->has(address, count)) [[unlikely]] {
      last_ = &pools_.around(address);
      if (!last_->has(address, count)) return nullptr;
    }
    return last_->suits(type, flow) ? last_ : nullptr;
  }

 private:
  const pool_set& pools_;
  const pool* last_ = nullptr;
};

}  // namespace ferry::detail
