#pragma once

#include <ferry/flat/link.h>

#include <cstddef>
#include <cstdint>
#include <new>
#include <tuple>
#include <type_traits>

namespace ferry {
namespace detail {

// A visitor may be for kernels only. The device pass still refuses one that is for the host only.
#if defined(__NVCC__) && !defined(__CUDA_ARCH__)
#pragma nv_exec_check_disable
#endif
/// Calls `function` on `*object`, taken as the type at `index` in the list.
template <class First, class... Rest, class Function>
FERRY_HD decltype(auto) dispatch(std::size_t index, const void* object, Function& function) {
  if constexpr (sizeof...(Rest) > 0) {
    if (index != 0) return dispatch<Rest...>(index - 1, object, function);
  }
  return function(*static_cast<First*>(const_cast<void*>(object)));
}

/// The position of `T` in the list, or the list's length.
template <class T, class... Types>
inline constexpr std::size_t index_of = [] {
  std::size_t index = 0;
  const bool matches[] = {std::is_same_v<T, Types>..., true};
  while (!matches[index]) ++index;
  return index;
}();

}  // namespace detail

/// A `std::variant` in an arena: one byte for the index, then the alternative.
template <class... Types>
class flat_variant {
  template <std::size_t Index>
  using type_at = std::tuple_element_t<Index, std::tuple<Types...>>;

 public:
  /// Where the alternative starts.
  static constexpr std::size_t value_offset = detail::largest(alignof(Types)...);

  FERRY_HD flat_variant() { emplace<0>(); }
  flat_variant(const flat_variant&) = delete;
  ~flat_variant() = default;

  FERRY_HD flat_variant& operator=(const flat_variant& other) {
    if (this == &other) return *this;
    other.visit([this]<class T>(const T& value) { *::new (storage_) T{} = value; });
    index_ = other.index_;
    return *this;
  }

  template <class T>
    requires((std::is_same_v<T, Types> + ...) == 1)
  FERRY_HD flat_variant& operator=(const T& value) {
    if (get_if<T>() != &value) emplace<detail::index_of<T, Types...>>() = value;
    return *this;
  }

  FERRY_HD std::size_t index() const { return index_; }

  /// Switches to a value-initialised alternative, and returns it.
  template <std::size_t Index>
  FERRY_HD type_at<Index>& emplace() {
    index_ = Index;
    return *::new (storage_) type_at<Index>{};
  }

  /// The alternative at `Index`, which must be the active one.
  template <std::size_t Index>
  FERRY_HD type_at<Index>& get() {
    return *reinterpret_cast<type_at<Index>*>(storage_);
  }
  template <std::size_t Index>
  FERRY_HD const type_at<Index>& get() const {
    return *reinterpret_cast<const type_at<Index>*>(storage_);
  }

  /// The alternative of flat type `T` if it is the active one, or else null.
  template <class T>
  FERRY_HD T* get_if() {
    constexpr std::size_t index = detail::index_of<T, Types...>;
    return index_ == index ? &get<index>() : nullptr;
  }
  template <class T>
  FERRY_HD const T* get_if() const {
    return const_cast<flat_variant&>(*this).get_if<T>();
  }

  template <class Function>
  FERRY_HD decltype(auto) visit(Function function) {
    return detail::dispatch<Types...>(index_, storage_, function);
  }
  template <class Function>
  FERRY_HD decltype(auto) visit(Function function) const {
    return detail::dispatch<const Types...>(index_, storage_, function);
  }

  FERRY_HD friend void swap(flat_variant& a, flat_variant& b) noexcept {
    detail::swap_by_assignment(a, b);
  }

 private:
  static constexpr std::size_t value_size = detail::largest(sizeof(Types)...);

  std::uint8_t index_ = 0;
  alignas(value_offset) std::byte storage_[value_size];
};

/// A pointer to a polymorphic base in an arena: a link, and the position of the target's type in
/// its FERRY_DERIVED list. `Types` are the flat types of that list.
template <class... Types>
class derived_link {
 public:
  FERRY_HD explicit operator bool() const { return target_.get() != nullptr; }
  FERRY_HD bool operator==(std::nullptr_t) const { return target_.get() == nullptr; }
  FERRY_HD bool operator==(const derived_link& other) const { return get() == other.get(); }

  /// The address of the whole target, or null.
  FERRY_HD const void* get() const { return target_.get(); }
  FERRY_HD std::size_t index() const { return index_; }

  /// The target if its flat type is exactly `T`, or else null.
  template <class T>
  FERRY_HD auto* get_if() const {
    constexpr std::size_t index = detail::index_of<const T, const Types...>;
    using type = std::tuple_element_t<index, std::tuple<Types...>>;
    return index_ == index ? static_cast<type*>(const_cast<void*>(get())) : nullptr;
  }

  template <class T>
    requires(detail::index_of<const T, const Types...> < sizeof...(Types))
  FERRY_HD derived_link& operator=(T* target) {
    target_ = target;
    index_ = detail::index_of<const T, const Types...>;
    return *this;
  }
  FERRY_HD derived_link& operator=(std::nullptr_t) {
    target_ = nullptr;
    index_ = 0;
    return *this;
  }

  template <class Function>
  FERRY_HD decltype(auto) visit(Function function) const {
    return detail::dispatch<Types...>(index_, target_.operator->(), function);
  }

  FERRY_HD friend void swap(derived_link& a, derived_link& b) noexcept {
    detail::swap_by_assignment(a, b);
  }

 private:
  link<const void> target_;
  std::uint64_t index_ = 0;
};

/// Calls `function` with a flat variant's active alternative, or with the target of a link to a
/// polymorphic base as its real flat type. The link must not be null.
template <class Function, class Flat>
FERRY_HD auto visit(Function function, Flat& flat) -> decltype(flat.visit(function)) {
  return flat.visit(function);
}

}  // namespace ferry
