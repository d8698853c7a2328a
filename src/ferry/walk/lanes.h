#pragma once

#include <ferry/format/config.h>
#include <ferry/layout/layout.h>

#include <array>
#include <cstddef>
#include <span>

namespace ferry::detail {

/// A batch of `Rows`, which have a `type` and a `size`, for each of the last few types. Elements
/// of types that take turns then still fill columns.
template <class Rows>
class lanes {
 public:
  /// The batch of a type. To make room for that, it may call `process(rows)` on another.
  template <class Process>
  FERRY_INLINE Rows& of(const layout& type, Process&& process) {
    for (Rows& next : used()) {
      if (next.type == &type) return next;
    }
    Rows& oldest = all_[taken_ % all_.size()];
    if (taken_++ >= all_.size()) flush(oldest, process);
    oldest.type = &type;
    oldest.size = 0;
    return oldest;
  }

  template <class Process>
  FERRY_INLINE static void flush(Rows& rows, Process&& process) {
    if (rows.size != 0) process(rows);
    rows.size = 0;
  }

  template <class Process>
  FERRY_INLINE void flush_all(Process&& process) {
    for (Rows& next : used()) flush(next, process);
  }

 private:
  std::span<Rows> used() { return {all_.data(), taken_ < all_.size() ? taken_ : all_.size()}; }

  std::array<Rows, 4> all_;
  std::size_t taken_ = 0;
};

}  // namespace ferry::detail
