#pragma once

#include <ferry/host/image.h>
#include <ferry/layout/flat.h>
#include <ferry/pack/options.h>
#include <ferry/pack/roots.h>

#include <cstddef>
#include <span>
#include <utility>

namespace ferry {

/// A `T` and all that it leads to, flattened into host memory. Move-only. Its bytes mean the same
/// at any address, so they can be stored or sent as they are.
template <class T>
class arena {
 public:
  explicit arena(detail::image image) : image_(std::move(image)) {}

  /// Valid while the arena, or one that it was moved to, lives.
  flat<T>* root() & {
    return reinterpret_cast<flat<T>*>(image_.bytes().data() + image_.root_offset());
  }
  const flat<T>* root() const& { return const_cast<arena&>(*this).root(); }
  void root() const&& = delete;

  std::span<std::byte> bytes() & { return image_.bytes(); }
  std::span<const std::byte> bytes() const& { return image_.bytes(); }
  void bytes() const&& = delete;

  /// The region that `options::spare` reserved.
  ferry::spare spare() & { return detail::spare_at(image_.bytes().data(), image_.regions()); }

  statistics stats() const { return image_.regions().stats(); }

  /// Writes the arena's values, sizes and links to `object`: the one that was packed, or another
  /// whose raw pointers lead to enough memory. After an error, `object` is as it was. If the
  /// arena first came from `open` or `load`, it is verified, and every member is written.
  void unpack(T& object) const {
    const detail::root into = detail::root_at(image_.type(), object);
    detail::read_image(image_.plan().get(), image_.bytes(), {&into, 1});
  }

  /// For a root that is a span, which may be a temporary.
  void unpack(T&& view) const
    requires detail::kind_is<T, detail::kind::span>
  {
    unpack(view);
  }

  /// For the transfers.
  const detail::image& image() const { return image_; }

 private:
  detail::image image_;
};

/// Flattens `object` and all that it leads to. Throws ferry::error if a count or pointer is bad.
template <class T, class Context = none>
arena<T> pack(const T& object, const options<Context>& options = {}) {
  const detail::root root = detail::root_of<Context>(object);
  return arena<T>(detail::image({&root, 1}, detail::settings_of(options)));
}

}  // namespace ferry
