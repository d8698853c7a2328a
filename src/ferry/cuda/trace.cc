#include <ferry/cuda/trace.h>

// NVTX is a package of its own, which a minimal toolkit lacks.
#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>

namespace ferry::detail {
namespace {

nvtxDomainHandle_t domain() {
  static auto* const handle = nvtxDomainCreateA("ferry");
  return handle;
}

}  // namespace

trace::trace(const char* name) noexcept {
  nvtxEventAttributes_t range{};
  range.version = NVTX_VERSION;
  range.size = sizeof(range);
  range.messageType = NVTX_MESSAGE_TYPE_ASCII;
  range.message.ascii = name;
  nvtxDomainRangePushEx(domain(), &range);
}

trace::~trace() { nvtxDomainRangePop(domain()); }

}  // namespace ferry::detail

#else

ferry::detail::trace::trace(const char*) noexcept {}
ferry::detail::trace::~trace() = default;

#endif
