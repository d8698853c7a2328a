#include <cuda.h>
#include <ferry/cuda/check.h>
#include <ferry/cuda/device.h>
#include <ferry/format/error.h>

#include <atomic>
#include <cstdlib>

namespace ferry {
namespace detail {
namespace {

constexpr const char* finding_device = "finding the GPU";

std::atomic<bool> exiting{false};

template <class Function>
Function* driver_function(const char* name) {
  void* function = nullptr;
#if CUDART_VERSION >= 12050
  check(cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault, nullptr), name);
#else
  check(cudaGetDriverEntryPoint(name, &function, cudaEnableDefault, nullptr), name);
#endif
  if (!function) throw_cuda_error(cudaErrorInsufficientDriver, name);
  return reinterpret_cast<Function*>(function);
}

/// Only the driver can tell one context from the next. Looking its functions up through the
/// runtime lets programs start on machines that have no libcuda.
class context_ids {
 public:
  // The runtime has registered its own exit handler by now, so this one runs first.
  context_ids() {
    std::atexit([] { exiting = true; });
  }

  bool read(std::uint64_t& id) const {
    CUcontext context = nullptr;
    unsigned long long value = 0;
    const bool found = get_current_(&context) == CUDA_SUCCESS && context &&
                       get_id_(context, &value) == CUDA_SUCCESS;
    id = value;
    return found;
  }

 private:
  decltype(cuCtxGetCurrent)* get_current_ =
      driver_function<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent");
  decltype(cuCtxGetId)* get_id_ = driver_function<decltype(cuCtxGetId)>("cuCtxGetId");
};

}  // namespace

device_context device_context::current() {
  device_context context;
  check(cudaGetDevice(&context.device), finding_device);
  static const context_ids ids;
  if (!ids.read(context.id)) {
    check(cudaSetDevice(context.device), finding_device);
    if (!ids.read(context.id)) throw_cuda_error(cudaErrorDeviceUninitialized, finding_device);
  }
  return context;
}

device_scope::device_scope(int device) {
  check(cudaGetDevice(&previous_), finding_device);
  if (device == previous_) return;
  check(cudaSetDevice(device), "selecting the GPU");
  switched_ = true;
}

device_scope::~device_scope() {
  if (switched_) cudaSetDevice(previous_);
}

context_scope::context_scope(const device_context& context) : device_(context.device) {
  if (device_context::current() == context) return;
  throw error("arena", "cudaDeviceReset has freed it, or another context is current",
              "upload the data again");
}

bool process_is_exiting() noexcept { return exiting; }

}  // namespace detail

bool has_device() noexcept {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess) return count > 0;
  cudaGetLastError();
  return false;
}

}  // namespace ferry
