#include <ferry/cuda/check.h>
#include <ferry/format/error.h>

#include <string>

namespace ferry::detail {
namespace {

const char* remedy(cudaError_t status) {
  switch (status) {
    case cudaErrorNoDevice:
    case cudaErrorInsufficientDriver:
    case cudaErrorStubLibrary:
      return "this needs an NVIDIA GPU and its driver: test ferry::has_device() first, and use "
             "ferry::pack to run on the CPU";
    case cudaErrorMemoryAllocation:
      return "free some memory, or send the data in parts";
    case cudaErrorAssert:
    case cudaErrorIllegalAddress:
    case cudaErrorIllegalInstruction:
    case cudaErrorInvalidAddressSpace:
    case cudaErrorLaunchFailure:
    case cudaErrorLaunchTimeout:
    case cudaErrorMisalignedAddress:
      return "an earlier kernel failed: find it with compute-sanitizer";
    default:
      return "check the device, the stream and the CUDA calls before this one";
  }
}

}  // namespace

void throw_cuda_error(cudaError_t status, std::string_view what) {
  cudaGetLastError();
  throw error(std::string(what),
              std::string(cudaGetErrorString(status)) + " (" + cudaGetErrorName(status) + ")",
              remedy(status));
}

}  // namespace ferry::detail
