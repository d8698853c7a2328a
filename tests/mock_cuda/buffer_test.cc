#include <ferry/cuda/buffer.h>
#include <ferry/cuda/pool.h>
#include <ferry/format/error.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

#include "tests/mock_cuda/fake_runtime.h"

namespace {

using fake_cuda::calls;
using ferry::detail::device_buffer;
using ferry::detail::pinned_buffer;
using Buffers = fake_cuda::test;

constexpr std::size_t mib = 1 << 20;

TEST_F(Buffers, PinnedMemoryIsAlignedAndWritable) {
  for (const std::size_t size : {std::size_t{0}, std::size_t{5}, 17 * mib + 1}) {
    const pinned_buffer buffer(size);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(buffer.data()) % 4096, 0);
    EXPECT_EQ(buffer.size(), size);
    std::memset(buffer.data(), 1, size);
  }
}

TEST_F(Buffers, AreReusedForSimilarSizesOnly) {
  const auto* first = device_buffer(mib).data();
  EXPECT_EQ(device_buffer(mib - 100'000).data(), first);
  EXPECT_NE(device_buffer(100).data(), first);
  EXPECT_NE(device_buffer(mib + 1).data(), first);
}

TEST_F(Buffers, ReuseWaitsForKernelsThatStillUseTheMemory) {
  bool ran = false;
  {
    const device_buffer buffer(mib);
    fake_cuda::launch(stream, [&] { ran = true; });
  }
  EXPECT_FALSE(ran);
  const device_buffer next(mib);
  EXPECT_TRUE(ran);
}

TEST_F(Buffers, SmallOnesSeldomWaitAndNeverShareBytesBetweenWaits) {
  const std::byte* free_from = nullptr;
  for (int i = 0, waits = 0; i < 100; ++i) {
    const device_buffer buffer(300);
    EXPECT_TRUE(calls("cudaDeviceSynchronize") > waits || buffer.data() >= free_from);
    waits = calls("cudaDeviceSynchronize");
    free_from = buffer.data() + 300;
  }
  EXPECT_EQ(calls("cudaMalloc"), 1);
  EXPECT_EQ(calls("cudaDeviceSynchronize"), 3);
}

TEST_F(Buffers, WhatIsNotPinnedReadsAsZero) {
  for (int i = 0; i < 2; ++i) {
    const pinned_buffer buffer(4 * mib, 100);
    EXPECT_EQ(std::ranges::count(buffer.bytes().subspan(100), std::byte{0}), 4 * mib - 100);
    std::memset(buffer.data(), 1, buffer.size());
  }
  EXPECT_EQ(fake_cuda::pinned_bytes(), 4096);
}

TEST_F(Buffers, AStreamReusesOnlyItsOwnMemoryAndNeverWaits) {
  const auto* shared = device_buffer(8).data();
  const auto* own = device_buffer(8, stream).data();
  EXPECT_NE(own, shared);
  EXPECT_EQ(device_buffer(8, stream).data(), own);
  EXPECT_NE(device_buffer(8, nullptr).data(), own);
  EXPECT_EQ(calls("cudaDeviceSynchronize"), 0);
}

TEST_F(Buffers, PinnedMemoryIsNotReusedWhileItsCopyIsQueued) {
  const device_buffer target(8);
  const std::byte* busy = nullptr;
  {
    pinned_buffer source(8);
    busy = source.data();
    cudaMemcpyAsync(target.data(), busy, 8, cudaMemcpyHostToDevice, stream);
    source.hold_until_done(stream);
  }
  const pinned_buffer other(8);
  EXPECT_NE(other.data(), busy);
  cudaStreamSynchronize(stream);
  EXPECT_EQ(pinned_buffer(8).data(), busy);
}

TEST_F(Buffers, EachDeviceHasItsOwn) {
  const auto* first = device_buffer(mib).data();
  const ferry::detail::device_scope scope(1);
  EXPECT_NE(device_buffer(mib).data(), first);
}

TEST_F(Buffers, NoneIsReusedOrFreedAfterADeviceReset) {
  const device_buffer survivor(8);
  (void)device_buffer(8);
  pinned_buffer(8).hold_until_done(stream);
  cudaDeviceReset();
  fake_cuda::clear_counts();
  const device_buffer on_device(8);
  const pinned_buffer on_host(8);
  ferry::release_caches();
  EXPECT_EQ(calls("cudaMalloc"), 1);
  EXPECT_EQ(calls("cudaHostRegister"), 1);
  EXPECT_EQ(calls("cudaFree") + calls("cudaHostUnregister"), 0);
}

TEST(Pool, KeepsOneOversizeBlockUntilAnotherIsNeededOrALimitIsSet) {
  using ferry::detail::allocation;
  static int freed = 0;
  constexpr std::size_t huge = std::size_t{3} << 30;
  const allocation block{.capacity = huge, .context = {}};
  const auto any = [](const allocation&) { return true; };
  ferry::detail::pool idle([](const allocation&) noexcept { ++freed; }, true);
  idle.give(block);
  idle.give(block);
  EXPECT_EQ(freed, 1);
  EXPECT_TRUE(idle.take(huge, any));
  idle.give(block);
  EXPECT_FALSE(idle.take(2 * huge, any));
  EXPECT_EQ(freed, 2);
  idle.set_limit(huge - 1);
  idle.give(block);
  EXPECT_EQ(freed, 3);
}

TEST_F(Buffers, TheCacheIsBoundedInBytesAndInBlocks) {
  const auto make_and_drop = [](int count, std::size_t size) {
    std::vector<device_buffer> buffers(count);
    for (auto& buffer : buffers) buffer = device_buffer(size);
  };
  make_and_drop(300, 4096);
  EXPECT_EQ(fake_cuda::device_bytes(), 128 * 16'384);
  const std::size_t limit = ferry::set_cache_limit(2 * mib);
  make_and_drop(3, mib);
  make_and_drop(1, 3 * mib);
  EXPECT_EQ(fake_cuda::device_bytes(), 2 * mib);
  ferry::set_cache_limit(limit);
}

TEST_F(Buffers, IdleMemoryIsGivenUpBeforeRunningOut) {
  fake_cuda::set_device_capacity(4 * mib);
  (void)device_buffer(2 * mib);
  const device_buffer large(3 * mib);
  EXPECT_EQ(fake_cuda::device_bytes(), 3 * mib);
  EXPECT_THROW((void)device_buffer(2 * mib), ferry::error);
  EXPECT_THROW((void)pinned_buffer(SIZE_MAX), ferry::error);
}

TEST_F(Buffers, WithoutAGpuTheErrorSaysWhatToDo) {
  fake_cuda::fail_all(cudaErrorNoDevice);
  EXPECT_FALSE(ferry::has_device());
  try {
    const device_buffer buffer(8);
    FAIL();
  } catch (const ferry::error& failure) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "needs an NVIDIA GPU", failure.what());
  }
}

}  // namespace
