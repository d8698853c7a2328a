#pragma once

#include <ferry/cuda/device_image.h>
#include <ferry/cuda/only.h>
#include <ferry/cuda/root_modes.h>
#include <ferry/cuda/stream.h>
#include <ferry/format/error.h>
#include <ferry/host/arena.h>

#include <array>
#include <cstddef>
#include <utility>

namespace ferry {
namespace detail {

/// What `device_arena` and `native_arena` share. An arena is move-only, and for one thread at a
/// time. Its calls select its device themselves. It keeps a copy in pinned host memory:
///
///     object  --- stage -->  pinned copy  --- send -->   device      (together: update)
///     object  <-- unpack --  pinned copy  <-- fetch ---  device      (together: download)
template <class T, class Mode>
class basic_device_arena {
 public:
  explicit basic_device_arena(device_image image) : image_(std::move(image)) {}

  /// Sends `object` again. An unchanged shape keeps its device addresses. A changed one may not,
  /// so ask for the root again. After an error the arena is still usable.
  void update(const T& object, optional_stream stream = {}) {
    image_.update(roots(object), stream);
  }
  void update_async(const T& object, stream_view stream) {
    image_.update(roots(object), order::async(stream));
  }

  /// Sends only some parts. Their shape must be as it was, apart from lengths within a capacity.
  template <std::size_t Count>
  void update(const T& object, const selection<Count>& only, optional_stream stream = {}) {
    image_.update(roots(object), only.parts, stream);
  }
  template <std::size_t Count>
  void update_async(const T& object, const selection<Count>& only, stream_view stream) {
    image_.update(roots(object), only.parts, order::async(stream));
  }

  /// Writes what kernels made of the arena to `object`: the one that was uploaded, or another whose
  /// raw pointers lead to enough memory. After an error, `object` is as it was.
  void download(destination_for<T> auto&& object, optional_stream stream = {}) {
    image_.download(roots(object), stream);
  }

  /// Reads back only some parts. Their links must be as they were.
  template <std::size_t Count>
  void download(destination_for<T> auto&& object, const selection<Count>& only,
                optional_stream stream = {}) {
    image_.download(roots(object), only.parts, stream);
  }

  /// Queues a download's copy. Call `unpack` to wait for it and to get the values.
  void download_async(stream_view stream) { image_.fetch(order::async(stream)); }

  /// After a download has thrown `ferry::overflow`: sends `object` again, with exactly enough room
  /// in its vectors and spare region. Returns false, and does nothing, if more would not help.
  bool grow(const T& object, optional_stream stream = {}) {
    return image_.grow(roots(object), stream);
  }

  /// Calls `launch(root)` and downloads. After an overflow it grows, and starts again from the
  /// values of `object`. Returns how many times it did.
  template <class Launch>
  int run(destination_for<T> auto&& object, Launch launch, optional_stream stream = {}) {
    for (int retries = 0;; ++retries) {
      launch(root_in(image_.device()));
      try {
        download(object, stream);
        return retries;
      } catch (const overflow&) {
        if (!grow(object, stream)) throw;
      }
    }
  }

  /// Packs `object`, which has the arena's shape, into the pinned copy.
  void stage(const T& object) { image_.stage(roots(object)); }

  /// Copies the pinned copy to the device, as it is.
  void send(optional_stream stream = {}) { image_.send(stream); }
  void send_async(stream_view stream) { image_.send(order::async(stream)); }

  /// Copies what kernels may have changed to the pinned copy.
  void fetch(optional_stream stream = {}) { image_.fetch(stream); }

  /// Waits for the arena's queued copies, and reads the pinned copy back, as `download` does.
  void unpack(destination_for<T> auto&& object) { image_.unpack(roots(object)); }

  statistics stats() const { return image_.stats(); }

 protected:
  typename Mode::root_type* root_in(std::byte* base) const {
    return reinterpret_cast<typename Mode::root_type*>(base + image_.root_offset());
  }

  device_image image_;  // NOLINT(readability-identifier-naming): private to the two below

 private:
  std::array<root, 1> roots(const T& object) const { return {Mode::at(image_.type(), object)}; }
};

}  // namespace detail

/// A `T` and all that it leads to, flattened into the memory of a device. `upload` makes one.
template <class T>
class device_arena : public detail::basic_device_arena<T, detail::flat_mode<T>> {
  using base = detail::basic_device_arena<T, detail::flat_mode<T>>;

 public:
  using base::base;
  using base::download;

  /// A device pointer, valid until the arena is destroyed or takes a new shape.
  flat<T>* root() const& { return this->root_in(this->image_.device()); }
  void root() && = delete;

  /// For kernels: the region that `options::spare` reserved.
  ferry::spare spare() const& { return this->image_.spare_in(this->image_.device()); }
  void spare() && = delete;

  /// The root of the pinned copy, to read after `fetch` or to edit before `send`. It waits for the
  /// arena's queued copies, and is valid as long as `root()`.
  flat<T>* host() & { return this->root_in(this->image_.host()); }

  /// The spare region of the pinned copy.
  ferry::spare host_spare() & { return this->image_.spare_in(this->image_.host()); }

  /// The arena as kernels left it, in host memory of its own.
  [[nodiscard]] arena<T> download(optional_stream stream = {}) {
    return arena<T>(this->image_.download(stream));
  }
};

/// A `T` and all that it leads to, as they are on the host but with device addresses.
/// `upload_native` makes one.
template <class T>
class native_arena : public detail::basic_device_arena<T, detail::native_mode<T>> {
  using base = detail::basic_device_arena<T, detail::native_mode<T>>;

 public:
  using base::base;

  /// A device pointer to the `T` or, for a vector or span, to its first element. Valid until the
  /// arena is destroyed or takes a new shape.
  auto* get() const& { return this->root_in(this->image_.device()); }
  void get() && = delete;
};

}  // namespace ferry
