#pragma once

#include <ferry/cuda/stream.h>
#include <ferry/cuda/device_image.h>
#include <ferry/host/arena.h>
#include <ferry/layout/flat.h>
#include <ferry/pack/roots.h>

#include <array>
#include <concepts>
#include <type_traits>
#include <utility>

namespace ferry {
namespace detail {

/// How a `T` is the root of a flat arena.
template <class T>
struct flat_mode {
  using root_type = flat<T>;

  template <class Context>
  static const detail::root_type& type() {
    static_assert(!std::is_pointer_v<T>,
                  "ferry: pass the object, not a pointer to it; for an array, pass a std::span");
    return root_type_of<T, context_or_void<Context>>();
  }

  static root at(const detail::root_type& type, const T& object) { return root_at(type, object); }
};

/// How a `T` is the root of a native arena: a vector or span stands for its elements.
template <class T>
struct native_mode : flat_mode<T> {
  using root_type = T;
};

template <class T>
  requires kind_is<T, kind::span, kind::sequence> && requires(T& range) { range.data(); }
struct native_mode<T> {
  using root_type = std::remove_pointer_t<decltype(std::declval<T&>().data())>;

  template <class Context>
  static const detail::root_type& type() {
    return root_type_of<std::remove_const_t<root_type>, context_or_void<Context>, void>();
  }

  static root at(const detail::root_type& type, const T& range) {
    return {&type, range.data(), range.size(), std::is_const_v<root_type>};
  }
};

/// What read-back may write to: a `T`, or a temporary span.
template <class Object, class T>
concept destination_for =
    std::same_as<Object, T&> || (kind_is<T, kind::span> && std::same_as<std::remove_cvref_t<Object>, T>);

/// What flat and native arenas share.
template <class T, class Mode>
class basic_device_arena {
 public:
  explicit basic_device_arena(device_image image) : image_(std::move(image)) {}

  void update(const T& object) { image_.update(roots(object), {}); }
  void update(const T& object, stream_view stream) { image_.update(roots(object), order::on(stream)); }

  void download(destination_for<T> auto&& object) { image_.download(roots(object), {}); }
  void download(destination_for<T> auto&& object, stream_view stream) {
    image_.download(roots(object), order::on(stream));
  }

  statistics stats() const { return image_.stats(); }

 protected:
  auto* root_in(std::byte* base) const {
    return reinterpret_cast<typename Mode::root_type*>(base + image_.root_offset());
  }

  std::array<root, 1> roots(const T& object) const { return {Mode::at(image_.type(), object)}; }

  detail::device_image image_;  // NOLINT(readability-identifier-naming): private to the two below
};

}  // namespace detail

/// A `T` and all that it leads to, flattened into the memory of a device.
template <class T>
class device_arena : public detail::basic_device_arena<T, detail::flat_mode<T>> {
  using base = detail::basic_device_arena<T, detail::flat_mode<T>>;

 public:
  using base::base;
  using base::download;

  flat<T>* root() const& { return this->root_in(this->image_.device()); }
  void root() && = delete;

  ferry::spare spare() const& { return this->image_.spare_in(this->image_.device()); }

  arena<T> download() { return arena<T>(this->image_.download({})); }
};

/// A `T` and all that it leads to, as they are on the host but with device addresses.
template <class T>
class native_arena : public detail::basic_device_arena<T, detail::native_mode<T>> {
  using base = detail::basic_device_arena<T, detail::native_mode<T>>;

 public:
  using base::base;

  auto* get() const& { return this->root_in(this->image_.device()); }
  void get() && = delete;
};

}  // namespace ferry
