#include <ferry/schema/cuda.h>

#include <algorithm>

#include "ferry_types.h"
#include "readers.h"
#include "tests/schema/conformance/cases.h"
#include "tests/schema/gpu/on_gpu.h"

namespace schema_test {
namespace {

using ferry::detail::check;

__global__ void read_all(int type, const void* root, conformance::trace out, std::size_t* count) {
  conformance::read_root<ferry_types>(type, root, out);
  *count = out.count;
}

void read_on_gpu(int type, std::span<const std::byte> buffer, conformance::trace& out) {
  const ferry::detail::wire_transfer on_gpu({&buffer, 1},
                                            {&conformance::root_layout<ferry_types>(type), nullptr},
                                            ferry::detail::wire_parcel::form::single, {}, {});
  const ferry::detail::device_buffer readings(out.capacity * sizeof(conformance::reading));
  const ferry::detail::device_buffer count(sizeof out.count);
  read_all<<<1, 1>>>(type, on_gpu.root(0),
                     {reinterpret_cast<conformance::reading*>(readings.data()), out.capacity},
                     reinterpret_cast<std::size_t*>(count.data()));
  check(cudaGetLastError(), "launching the readers");
  check(cudaMemcpy(&out.count, count.data(), count.size(), cudaMemcpyDeviceToHost), "reading");
  check(cudaMemcpy(out.readings, readings.data(),
                   std::min(out.count, out.capacity) * sizeof(conformance::reading),
                   cudaMemcpyDeviceToHost),
        "fetching the readings");
}

class GpuConformance : public on_gpu {
 protected:
  void SetUp() override {
    on_gpu::SetUp();
    if (IsSkipped()) return;
    // The readers of recursive tables are recursive.
    ASSERT_EQ(cudaDeviceSetLimit(cudaLimitStackSize, 8192), cudaSuccess);
  }
};

TEST_F(GpuConformance, OwnSchemasReadAsInFlatc) {
  conformance::expect_same_as_flatc(false, read_on_gpu);
}

TEST_F(GpuConformance, UpstreamSchemasReadAsInFlatc) {
  conformance::expect_same_as_flatc(true, read_on_gpu);
}

}  // namespace
}  // namespace schema_test
