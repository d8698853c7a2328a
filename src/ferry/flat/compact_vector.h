#pragma once

#include <ferry/flat/link.h>
#include <ferry/flat/sequence.h>
#include <ferry/format/encoding.h>

#include <cstddef>
#include <cstdint>

namespace ferry {

/// A vector, deque or list with the rule `ferry::compact`: 8 bytes where a `flat_vector` has 16. It
/// cannot grow in place.
///
/// Assigning one to another makes both name the same elements. It copies none.
template <class T>
class compact_vector : public detail::sequence<compact_vector<T>> {
 public:
  using value_type = T;

  compact_vector() = default;
  compact_vector(const compact_vector&) = delete;
  ~compact_vector() = default;

  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): re-encoding in place changes nothing.
  FERRY_HD compact_vector& operator=(const compact_vector& other) {
    assign(const_cast<T*>(other.data()), other.size());
    return *this;
  }

  FERRY_HD std::size_t size() const { return word_.size(); }
  FERRY_HD T* data() { return detail::at_distance<T>(this, word_.distance()); }
  FERRY_HD const T* data() const { return detail::at_distance<T>(this, word_.distance()); }

  /// Takes `count` elements of the same arena as its own. Read-back refuses 2^24 - 1 or more.
  FERRY_HD void assign(T* elements, std::size_t count) {
    word_ = detail::compact_word::of(count != 0 ? detail::bytes_between(this, elements) : 0, count);
  }

  FERRY_HD friend void swap(compact_vector& a, compact_vector& b) noexcept {
    T* const elements = a.data();
    const std::size_t count = a.size();
    a = b;
    b.assign(elements, count);
  }

 private:
  detail::compact_word word_;
};

}  // namespace ferry
