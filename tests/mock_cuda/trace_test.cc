// The NVTX ranges that a profiler would see.

#include <ferry/cuda.h>
#include <gtest/gtest.h>
#include <nvtx3/nvToolsExt.h>

#include <string>
#include <string_view>
#include <vector>

#include "tests/mock_cuda/fake_runtime.h"

namespace {

/// Every range that this thread has had since it was cleared, as `name(inner ranges)`.
thread_local struct {
  char text[256];
  std::size_t size;
} ranges;
const char* domain_name = "";

/// It allocates nothing, since other tests make allocations fail.
void note(std::string_view text) {
  ranges.size += text.copy(ranges.text + ranges.size, sizeof(ranges.text) - ranges.size);
}

nvtxDomainHandle_t create_domain(const char* name) {
  domain_name = name;
  return nullptr;
}

int push(nvtxDomainHandle_t, const nvtxEventAttributes_t* range) {
  note(range->message.ascii);
  note("(");
  return 0;
}

int pop(nvtxDomainHandle_t) {
  note(")");
  return 0;
}

int attach(NvtxGetExportTableFunc_t table_of) {
  const auto* const callbacks =
      static_cast<const NvtxExportTableCallbacks*>(table_of(NVTX_ETID_CALLBACKS));
  NvtxFunctionTable functions = nullptr;
  unsigned size = 0;
  callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &functions, &size);
  *functions[NVTX_CBID_CORE2_DomainCreateA] = reinterpret_cast<NvtxFunctionPointer>(create_domain);
  *functions[NVTX_CBID_CORE2_DomainRangePushEx] = reinterpret_cast<NvtxFunctionPointer>(push);
  *functions[NVTX_CBID_CORE2_DomainRangePop] = reinterpret_cast<NvtxFunctionPointer>(pop);
  return 1;
}

// NVTX's hook for a tool that is linked into the program.
const auto hook = InitializeInjectionNvtx2_fnptr = attach;

std::string ranges_of(auto work) {
  ranges.size = 0;
  work();
  return {ranges.text, ranges.size};
}

using Trace = fake_cuda::test;

TEST_F(Trace, EachCallIsARangeThatEndsEvenAfterAnError) {
  std::vector<std::vector<int>> rows(3, {1, 2});
  auto on_gpu = ferry::upload(rows);
  EXPECT_STREQ(domain_name, "ferry");
  EXPECT_EQ(ranges_of([&] { on_gpu = ferry::upload(rows); }), "upload(walk()write())");
  EXPECT_EQ(ranges_of([&] { on_gpu.update(rows); }), "update(write())");
  EXPECT_EQ(ranges_of([&] { on_gpu.download(rows); }), "download()read back()");
  fake_cuda::fail_all(cudaErrorUnknown);
  EXPECT_EQ(ranges_of([&] { EXPECT_THROW(on_gpu.send(), ferry::error); }), "send()");
  fake_cuda::fail_all(cudaSuccess);
}

}  // namespace
