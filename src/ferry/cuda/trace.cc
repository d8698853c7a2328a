#include <ferry/cuda/trace.h>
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
