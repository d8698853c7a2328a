#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

namespace ferry::detail {

/// Decides how many items go in each batch. Only a walk can tell a batch's size, so it guesses from
/// the last one and searches when that is wrong. Items of similar sizes take one walk per batch.
class cutter {
 public:
  explicit cutter(std::uint64_t byte_limit) : limit_(byte_limit) {}

  /// How many items to measure next.
  std::size_t guess() const { return guess_; }

  /// Whether to send the first `count` items, which take `bytes`. If `is_all`, no more will come.
  /// Otherwise `count` is `guess()`.
  bool accepts(std::size_t count, std::uint64_t bytes, bool is_all) {
    const bool fits = bytes <= limit_;
    const bool is_full = bytes >= limit_ / 4 * 3 || count + 1 == too_many_;
    guess_ = estimate(count, bytes);
    if (fits ? is_full || is_all : count == 1) {
      too_few_ = too_many_ = 0;
      return true;
    }
    (fits ? too_few_ : too_many_) = count;
    if (too_many_ != 0) keep_between_bounds();
    return false;
  }

 private:
  /// Aims a little under the limit. It grows in steps, because later items may be far larger.
  std::size_t estimate(std::size_t count, std::uint64_t bytes) const {
    const double factor = 0.875 * static_cast<double>(limit_) / static_cast<double>(bytes);
    return static_cast<std::size_t>(std::ceil(static_cast<double>(count) * std::min(factor, 8.0)));
  }

  /// Staying off the bounds makes the search logarithmic, however uneven the items are.
  void keep_between_bounds() {
    const std::size_t margin = (too_many_ - too_few_ + 7) / 8;
    guess_ = std::min(std::max(guess_, too_few_ + margin), too_many_ - margin);
  }

  std::uint64_t limit_;
  std::size_t guess_ = 1;
  std::size_t too_few_ = 0;
  std::size_t too_many_ = 0;  ///< Or 0, while no count is known to exceed the limit.
};

}  // namespace ferry::detail
