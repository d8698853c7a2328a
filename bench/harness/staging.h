#pragma once

#include <ferry/cuda/buffer.h>

#include <cstddef>
#include <memory>

namespace bench {

/// Host memory, and the device memory that it is copied to.
struct mirror {
  std::byte* host;
  std::byte* device;

  /// The host side at `offset`, as a T.
  template <class T>
  T* at(std::size_t offset = 0) const {
    return reinterpret_cast<T*>(host + offset);
  }

  /// The device address that `pointer`, on the host side, is copied to.
  template <class T>
  T* to_device(T* pointer) const {
    return reinterpret_cast<T*>(device + (reinterpret_cast<const std::byte*>(pointer) - host));
  }

  /// The reverse of to_device.
  template <class T>
  T* to_host(T* pointer) const {
    return reinterpret_cast<T*>(host + (reinterpret_cast<const std::byte*>(pointer) - device));
  }
};

/// Pinned memory and as much device memory, for hand-written transfers. It is the kind that Ferry
/// uses, on huge pages. Without a GPU both sides are the same host memory, and copies do nothing.
class staging : public mirror {
 public:
  /// Both sides start as rubbish, so that no check passes on an earlier benchmark's bytes.
  explicit staging(std::size_t capacity);

  /// Copies `bytes` to the device, and waits.
  void send(std::size_t bytes, std::size_t offset = 0) const;

  /// Copies the first `bytes` to the host, and waits.
  void fetch(std::size_t bytes) const;

  /// Fills the host side with rubbish if the device has a copy of its own.
  void forget() const;

 private:
  std::size_t capacity_;
  ferry::detail::pinned_buffer pinned_;
  ferry::detail::device_buffer on_device_;
  std::shared_ptr<std::byte> pageable_;
};

/// Plain host memory on huge pages, aligned to a page.
std::shared_ptr<std::byte> host_pages(std::size_t bytes);

}  // namespace bench
