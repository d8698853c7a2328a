#pragma once

#include <ferry/cuda/batch_handles.h>
#include <ferry/cuda/batch_list.h>
#include <ferry/cuda/device_image.h>
#include <ferry/cuda/stream.h>
#include <ferry/host/image.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace ferry {
namespace detail {

/// Finds a batch's items in its arena, wherever that is.
class batch_arena {
 public:
  /// The flat item, which lasts as long as the arena. Throws for a handle of another batch.
  template <class T>
  flat<T>* operator[](const handle<T>& item) const& {
    return reinterpret_cast<flat<T>*>(address_of(item));
  }

  /// The flat items of an `add_each`, likewise.
  template <class T>
  items<T> operator[](const handles<T>& group) const& {
    const std::uint64_t* const offsets = offsets_of(group);
    return {offsets != nullptr || group.size() == 0 ? base_ : address_of(group), offsets,
            group.size()};
  }

  template <class T>
  void operator[](const handle<T>&) && = delete;
  template <class T>
  void operator[](const handles<T>&) && = delete;

  /// The region that `options::spare` reserved.
  ferry::spare spare() const& { return spare_at(base_, placed()->regions()); }
  void spare() && = delete;

 protected:
  explicit batch_arena(const batch_list& list)
      : plan_(list.place()), id_(list.id()), size_(list.size()) {}

  /// Throws if the arena was moved away.
  const std::shared_ptr<const plan>& placed() const;
  void set_base(std::byte* base) { base_ = base; }

  /// The roots for a read-back of these items alone.
  std::vector<root> only(const std::vector<any_handle>& chosen) const;

 private:
  void check(const any_handle& named) const;
  std::byte* address_of(const any_handle& item) const;
  std::uint32_t root_of_item(std::size_t item) const;

  /// Null if they lie side by side.
  const std::uint64_t* offsets_of(const any_handle& group) const;

  std::shared_ptr<const plan> plan_;
  std::byte* base_ = nullptr;
  std::uint64_t id_;
  std::size_t size_;
};

}  // namespace detail

/// A batch's items in the memory of a device. Move-only, and for one thread at a time.
class device_batch : public detail::batch_arena {
 public:
  device_batch(const detail::batch_list& list, const detail::device_image::target& to);

  /// Reads back every item that is not const, in one copy, into the objects that were added. After
  /// an error they are all as they were. Without a stream it waits for the whole device.
  void download();
  void download(stream_view stream);

  /// The same for the `chosen` items, and whatever they lead to.
  void download(const std::vector<any_handle>& chosen);
  void download(const std::vector<any_handle>& chosen, stream_view stream);

  statistics stats() const { return image_.stats(); }

 private:
  detail::device_image image_;
};

/// A batch's items in host memory, for running the same code without a GPU. Move-only.
class host_batch : public detail::batch_arena {
 public:
  explicit host_batch(const detail::batch_list& list);

  /// As `device_batch::download`.
  void unpack() const;
  void unpack(const std::vector<any_handle>& chosen) const;

  statistics stats() const { return placed()->stats(); }

 private:
  detail::image image_;
};

}  // namespace ferry
