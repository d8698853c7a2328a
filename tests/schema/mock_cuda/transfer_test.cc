// Transfers against the fake CUDA runtime, whose device memory is host memory.

#include <ferry/schema/cuda.h>
#include <gmock/gmock.h>

#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "features_ferry.h"
#include "tests/mock_cuda/fake_runtime.h"
#include "tests/schema/buffers.h"

namespace schema_test {
namespace {

using demo::wire::Everything;
using testing::HasSubstr;
using testing::StartsWith;
using bytes = std::vector<std::uint8_t>;
using WireTransfer = fake_cuda::test;

bytes sample(const std::string& title = "all", const build_options& options = {}) {
  auto all = everything();
  all.title = title;
  const auto buffer = build(all, options);
  return {buffer.begin(), buffer.end()};
}

/// What `mutate_` does to a table in a kernel, when the field is omitted.
void lose_write(void* table) {
  *static_cast<std::int32_t*>(table) |= ferry::detail::lost_write_mark;
}

bool is_aligned(const void* address, std::uintptr_t alignment) {
  return reinterpret_cast<std::uintptr_t>(address) % alignment == 0;
}

TEST_F(WireTransfer, TakesOneCopyEachWay) {
  bytes buffer = sample();
  auto on_gpu = ferry::upload_wire<Everything>(buffer);
  EXPECT_EQ(fake_cuda::calls("cudaMemcpy"), 1);
  fake_cuda::launch(stream, [root = on_gpu.root()] { (*root->mutable_doubles())[1] *= 10; });
  on_gpu.download(buffer);
  EXPECT_EQ(fake_cuda::calls("cudaMemcpy"), 2);
  EXPECT_TRUE(flatc_accepts(buffer));
  EXPECT_EQ(demo::GetEverything(buffer.data())->doubles()->Get(1), 20);
  EXPECT_EQ(on_gpu.download(), buffer);
}

TEST_F(WireTransfer, LeavesZerosForAccessorsToReadAheadInto) {
  const bytes buffer = sample();
  const auto on_gpu = ferry::upload_wire<Everything>(buffer);
  const auto* const end = reinterpret_cast<const std::uint8_t*>(on_gpu.root()) -
                          flatbuffers::ReadScalar<std::uint32_t>(buffer.data()) + buffer.size();
  EXPECT_THAT(bytes(end, end + ferry::detail::wire_tail), testing::Each(0));
  EXPECT_GE(fake_cuda::bytes_up(), buffer.size() + ferry::detail::wire_tail);
}

TEST_F(WireTransfer, WithAStreamWaitsForNothingElse) {
  auto on_gpu = ferry::upload_wire<Everything>(sample(), stream);
  fake_cuda::launch(stream, [root = on_gpu.root()] { root->mutable_doubles()->Mutate(0, 7); });
  const bytes back = on_gpu.download(stream);
  EXPECT_EQ(demo::GetEverything(back.data())->doubles()->Get(0), 7);
  EXPECT_EQ(fake_cuda::calls("cudaDeviceSynchronize"), 0);
}

TEST_F(WireTransfer, AlignsBytesFromAnyAddress) {
  for (const bool prefixed : {false, true}) {
    const bytes buffer = sample("all", {.size_prefixed = prefixed});
    bytes shifted = buffer;
    shifted.insert(shifted.begin(), 0);
    const auto prefix = prefixed ? ferry::size_prefix::bits32 : ferry::size_prefix::none;
    auto on_gpu = ferry::upload_wire<Everything>(std::span(shifted).subspan(1), {.prefix = prefix});
    EXPECT_TRUE(is_aligned(on_gpu.root()->pose(), 32));
    EXPECT_TRUE(is_aligned(on_gpu.root()->aligned()->data(), 16));
    EXPECT_EQ(on_gpu.download(), buffer);
  }
}

TEST_F(WireTransfer, VerifiesByDefault) {
  bytes buffer = sample();
  buffer.resize(buffer.size() - 8);
  EXPECT_THAT(error_of([&] { ferry::upload_wire<Everything>(buffer); }), StartsWith("Everything."));
  EXPECT_EQ(error_of([&] { ferry::upload_wire<Everything>(buffer, {.verify = false}); }),
            "no error");
  EXPECT_THAT(error_of([] { ferry::upload_wire<Everything>(bytes()); }), HasSubstr("too few"));
}

TEST_F(WireTransfer, AFailedDownloadWritesNothing) {
  bytes buffer = sample();
  auto on_gpu = ferry::upload_wire<Everything>(buffer);
  on_gpu.root()->mutable_doubles()->Mutate(0, 7);
  EXPECT_THAT(error_of([&] { on_gpu.download(std::span(buffer).first(20)); }),
              HasSubstr("there is room for 20"));
  lose_write((*on_gpu.root()->mutable_items())[1]);
  EXPECT_THAT(
      error_of([&] { on_gpu.download(buffer); }),
      StartsWith("Everything.items[1]: a kernel wrote a field that the buffer omits (count)"));
  EXPECT_EQ(buffer, sample());
}

TEST_F(WireTransfer, EveryCudaFailureIsAnError) {
  const bytes buffer = sample();
  for (int call = 1; !fake_cuda::failure_pending(); ++call) {
    ferry::release_caches();
    fake_cuda::fail_call(call);
    try {
      EXPECT_EQ(ferry::upload_wire<Everything>(buffer).download(), buffer);
    } catch (const ferry::error&) {
      EXPECT_FALSE(fake_cuda::failure_pending());
    }
  }
  fake_cuda::fail_call(0);
}

TEST_F(WireTransfer, ABatchTakesOneCopyEachWay) {
  // Enough bytes for several threads, and lengths that are no multiple of the alignment.
  std::vector<bytes> buffers;
  for (std::size_t i = 0; i < 60; ++i) {
    buffers.push_back(sample(std::string(i * 1001, 'x')));
    buffers.back().resize(buffers.back().size() + i);
  }
  auto batch = ferry::upload_wire_batch<Everything>(buffers, {.threads = 3});
  EXPECT_EQ(batch.download(), buffers);
  EXPECT_EQ(fake_cuda::calls("cudaMemcpy"), 2);

  ASSERT_EQ(batch.roots()->size(), 60);
  std::size_t i = 0;
  for (Everything* root : *batch.roots()) {
    EXPECT_EQ(root, batch.root(i++));
    EXPECT_TRUE(is_aligned(root->pose(), 32));
    root->mutable_doubles()->Mutate(0, root->title()->size());
  }
  batch.download(buffers);
  EXPECT_EQ(demo::GetEverything(buffers[59].data())->doubles()->Get(0), 59 * 1001);
}

TEST_F(WireTransfer, ABatchNamesTheBufferAtFault) {
  std::vector<bytes> buffers(3, sample());
  auto batch = ferry::upload_wire_batch<Everything>(buffers);
  batch.root(0)->mutable_doubles()->Mutate(0, 7);
  lose_write((*batch.root(2)->mutable_items())[1]);
  EXPECT_THAT(error_of([&] { batch.download(buffers); }), StartsWith("Everything[2].items[1]: "));
  EXPECT_EQ(buffers[0], sample());
  EXPECT_THAT(error_of([&] { batch.download(std::span(buffers).first(2)); }), HasSubstr("not 2"));
  EXPECT_THAT(error_of([&] { batch.root(3); }), HasSubstr("has 3 buffers"));

  buffers[1][4] = '?';
  EXPECT_THAT(error_of([&] { ferry::upload_wire_batch<Everything>(buffers); }),
              StartsWith("Everything[1]: the file identifier"));
}

TEST_F(WireTransfer, ABatchMayBeEmpty) {
  auto batch = ferry::upload_wire_batch<Everything>(std::vector<bytes>());
  EXPECT_TRUE(batch.roots()->empty());
  EXPECT_TRUE(batch.download().empty());
}

}  // namespace
}  // namespace schema_test
