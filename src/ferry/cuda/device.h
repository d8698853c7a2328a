#pragma once

#include <cstdint>

namespace ferry {

/// Whether this process can use a GPU. Never throws.
bool has_device() noexcept;

namespace detail {

/// One life of a device's context. cudaDeviceReset ends it, and with it all that it allocated.
struct device_context {
  int device = 0;
  std::uint64_t id = 0;

  /// The calling thread's context, which is created if need be.
  static device_context current();

  bool operator==(const device_context&) const = default;
};

/// Makes a device current until the end of the scope.
class device_scope {
 public:
  explicit device_scope(int device);
  device_scope(const device_scope&) = delete;
  device_scope& operator=(const device_scope&) = delete;
  ~device_scope();

 private:
  int previous_ = 0;
  bool switched_ = false;
};

/// Makes the device of an arena current until the end of the scope. Throws if it has been reset.
class context_scope {
 public:
  explicit context_scope(const device_context& context);

 private:
  device_scope device_;
};

/// Whether static destructors are running, in which case the CUDA runtime may be gone.
bool process_is_exiting() noexcept;

}  // namespace detail
}  // namespace ferry
