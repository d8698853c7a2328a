#pragma once

#include <ferry/flat/atomic.h>
#include <ferry/flat/link.h>
#include <ferry/flat/sequence.h>

#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>

namespace ferry {

/// A vector, deque or list in an arena. Its elements are contiguous, and never move.
///
/// Assigning one to another makes both name the same elements. It copies none.
template <class T>
class flat_vector : public detail::sequence<flat_vector<T>> {
 public:
  using value_type = T;

  FERRY_HD std::size_t size() const { return size_.size(); }
  FERRY_HD std::size_t capacity() const { return size_.capacity(); }
  FERRY_HD T* data() { return data_.operator->(); }
  FERRY_HD const T* data() const { return data_.operator->(); }

  /// Appends `value` and returns whether it fitted. Many threads may append at once. Past the
  /// capacity nothing is written, and read-back throws with the size needed.
  template <class Value = T>
  FERRY_HD bool push_back(const Value& value) {
    T* const element = next_element();
    if (element != nullptr) *element = value;
    return element != nullptr;
  }

  /// Like `push_back`, for an element to be filled in place. Returns it, or null.
  FERRY_HD T* emplace_back() {
    T* const element = next_element();
    return element != nullptr ? ::new (element) T{} : nullptr;
  }

  /// Appends `count` elements with one atomic, and returns the index of the first. The caller
  /// assigns those whose index is below `capacity()`.
  FERRY_HD std::size_t claim(std::size_t count) {
    const detail::size_word now{detail::peek(size_.bits)};
    if (!now.growable()) {
      if (count != 0) detail::atomic_or(size_.bits, detail::size_word::refused_bit);
      return now.capacity();
    }
    if (now.wanted() >= detail::size_word::wanted_limit) return now.wanted();
    const std::uint64_t amount =
        count < detail::max_capacity / 2 ? count : detail::max_capacity / 2;
    const std::uint64_t step = amount << detail::size_word::wanted_shift;
    const std::uint64_t first = detail::size_word{detail::atomic_add(size_.bits, step)}.wanted();
    if (first >= detail::size_word::wanted_limit) detail::atomic_add(size_.bits, 0 - step);
    return first;
  }

  /// Sets the size and returns whether it fitted, as `push_back` does. New elements are value-
  /// initialised. Unlike `push_back`, this and the members below are for one thread at a time.
  FERRY_HD bool resize(std::size_t count) {
    for (std::size_t i = size(); i < count && i < capacity(); ++i) ::new (data() + i) T{};
    return set_size(count);
  }

  FERRY_HD void clear() { set_size(0); }
  FERRY_HD void pop_back() { set_size(detail::in_range(size() - 1, size())); }

  /// Takes `count` elements of the same arena, such as those from its spare region, as its own.
  FERRY_HD void assign(T* elements, std::size_t count) {
    data_ = elements;
    size_ = detail::size_word::fixed(count);
  }

  FERRY_HD friend void swap(flat_vector& a, flat_vector& b) noexcept {
    detail::swap_by_assignment(a, b);
  }

 private:
  FERRY_HD bool set_size(std::size_t count) {
    const std::size_t room = capacity();
    if (size_.growable()) {
      size_ = detail::size_word::growing(count, room);
    } else if (count <= room) {
      size_ = detail::size_word::fixed(count);
    } else {
      size_.bits |= detail::size_word::refused_bit;
    }
    return count <= room;
  }

  FERRY_HD T* next_element() {
    const std::uint64_t index = detail::claim_one(this, [this](unsigned n) { return claim(n); });
    const detail::size_word now{detail::peek(size_.bits)};
    return index < now.capacity() ? data() + index : nullptr;
  }

  link<T> data_;
  detail::size_word size_;
};

namespace detail {

/// Adds `amount` to the count of an array, and returns the index of the first new element.
template <class Count>
FERRY_HD std::uint64_t claim_counted(Count& count, std::size_t capacity, unsigned amount) {
  // Only a full array stops counting, and well before the count could wrap.
  constexpr std::uint64_t limit = std::uint64_t{7} << (8 * sizeof(Count) - 4);
  const auto now = static_cast<std::uint64_t>(peek(count));
  if (now >= limit && now > capacity) return now;
  const auto step = static_cast<Count>(amount);
  const auto first = static_cast<std::uint64_t>(atomic_add(count, step));
  if (first >= limit && first > capacity) atomic_add(count, static_cast<Count>(0 - step));
  return first;
}

}  // namespace detail

/// Appends to a pointer and count whose rule is `array(count).capacity(capacity)`, and returns
/// whether the value fitted. Many threads may append at once. Past the capacity nothing is
/// written but `count` keeps rising, so that read-back can throw with the size needed.
template <class Pointer, class Count, class Value>
FERRY_HD bool push_back(const Pointer& items, Count& count, std::size_t capacity,
                        const Value& value) {
  const std::uint64_t index = detail::claim_one(
      &count, [&](unsigned n) { return detail::claim_counted(count, capacity, n); });
  if (index >= capacity) return false;
  items[index] = value;
  return true;
}

}  // namespace ferry
