#pragma once

#include <cuda_runtime_api.h>

#include <string_view>

namespace ferry::detail {

/// Throws a ferry::error that reads "what: CUDA's message (its name); remedy". It also clears the
/// runtime's last error, so that a failure which the caller handles is not reported twice.
[[noreturn]] void throw_cuda_error(cudaError_t status, std::string_view what);

/// Throws unless `status` is cudaSuccess. `what` says what was being done.
inline void check(cudaError_t status, std::string_view what) {
  if (status != cudaSuccess) throw_cuda_error(status, what);
}

}  // namespace ferry::detail
