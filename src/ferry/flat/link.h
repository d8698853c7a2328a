#pragma once

#include <ferry/format/config.h>
#include <ferry/format/encoding.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace ferry {
namespace detail {

FERRY_HD inline std::int64_t bytes_between(const void* from, const void* to) {
  return static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(to) -
                                   reinterpret_cast<std::uintptr_t>(from));
}

// Through an integer, or the optimiser could assume that the target lies inside `from`.
template <class T>
FERRY_HD T* at_distance(const void* from, std::int64_t bytes) {
  const std::uintptr_t at =
      reinterpret_cast<std::uintptr_t>(from) + static_cast<std::uintptr_t>(bytes);
#ifdef __CUDA_ARCH__
  return static_cast<T*>(__cvta_global_to_generic(at));
#else
  return reinterpret_cast<T*>(at);
#endif
}

}  // namespace detail

/// A pointer as it lies in an arena: the distance from its own address to its target.
///
/// Assignment re-encodes the distance. Copy construction does not compile, because the same bytes
/// mean something else at another address: take `get()`, or a reference. In a kernel the target
/// must be in global memory.
template <class T>
class link {
 public:
  using element_type = T;

  link() = default;
  link(const link&) = delete;
  ~link() = default;

  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): re-encoding in place changes nothing.
  FERRY_HD link& operator=(const link& other) {
    *this = other.get();
    return *this;
  }

  FERRY_HD link& operator=(T* target) {
    offset_ = target == nullptr ? detail::null_offset : detail::bytes_between(this, target);
    return *this;
  }

  /// The target, or null.
  FERRY_HD T* get() const { return offset_ == detail::null_offset ? nullptr : target(); }

  /// Gives `==`, pointer arithmetic and the test for null.
  FERRY_HD operator T*() const { return get(); }

  /// These three do not test for null. Using a null link faults.
  FERRY_HD T* operator->() const { return target(); }
  FERRY_HD std::add_lvalue_reference_t<T> operator*() const { return *target(); }
  template <class Index>
  FERRY_HD std::add_lvalue_reference_t<T> operator[](Index index) const {
    return target()[index];
  }

  /// Moves a link that is not null along its array.
  FERRY_HD link& operator+=(std::ptrdiff_t count) { return *this = target() + count; }
  FERRY_HD link& operator-=(std::ptrdiff_t count) { return *this += -count; }
  FERRY_HD link& operator++() { return *this += 1; }
  FERRY_HD link& operator--() { return *this -= 1; }
  FERRY_HD T* operator++(int) { return (++*this).target() - 1; }
  FERRY_HD T* operator--(int) { return (--*this).target() + 1; }

  /// The target of a `void*` member, as the flat type that its rule selects.
  template <class Flat>
    requires std::is_void_v<T>
  FERRY_HD auto* as() const {
    return static_cast<std::conditional_t<std::is_const_v<T>, const Flat, Flat>*>(get());
  }

  FERRY_HD friend void swap(link& a, link& b) noexcept {
    T* const first = a.get();
    a = b;
    b = first;
  }

 private:
  FERRY_HD T* target() const { return detail::at_distance<T>(this, offset_); }

  std::int64_t offset_ = detail::null_offset;
};

namespace detail {

/// Swaps flat values that hold links, which can be assigned but not copy-constructed.
template <class Flat>
FERRY_HD void swap_by_assignment(Flat& a, Flat& b) {
  Flat first{};
  first = a;
  a = b;
  b = first;
}

}  // namespace detail
}  // namespace ferry
