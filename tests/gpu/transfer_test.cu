#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "tests/gpu/call_counts.h"
#include "tests/gpu/on_gpu.cuh"

namespace {

using gpu_test::calls_of;
using Transfer = gpu_test::on_gpu;

struct Row {
  int* items;
  int count;

  __host__ __device__ void add(int amount) const {
    for (int i = 0; i < count; ++i) items[i] += amount;
  }
};
FERRY_DESCRIBE(Row, (items, ferry::array(self.count)), count);

struct table {
  explicit table(int size) : storage(size) {
    for (int i = 0; i < size; ++i) {
      storage[i].assign(1 + i % 7, i);
      rows.push_back({storage[i].data(), 1 + i % 7});
    }
  }

  bool was_raised_by(int amount) const {
    for (int i = 0; i < std::ssize(storage); ++i) {
      if (storage[i] != std::vector<int>(1 + i % 7, i + amount)) return false;
    }
    return true;
  }

  std::vector<std::vector<int>> storage;
  std::vector<Row> rows;
};

__global__ void add_one(ferry::flat<std::vector<Row>>* rows) {
  for (std::size_t i = threadIdx.x; i < rows->size(); i += blockDim.x) {
    for (int k = 0; k < (*rows)[i].count; ++k) ++(*rows)[i].items[k];
  }
}

__global__ void add_one_natively(Row* rows, int count) {
  for (int i = threadIdx.x; i < count; i += blockDim.x) rows[i].add(1);
}

TEST_F(Transfer, IsOneCopyEachWayAndAllocatesNothingOnceWarm) {
  for (const int size : {1, 1000, 200'000}) {
    table data(size);
    ferry::upload(data.rows).download(data.rows);

    std::optional<ferry::device_arena<std::vector<Row>>> on_gpu;
    const auto upload = calls_of([&] { on_gpu = ferry::upload(data.rows); });
    const auto update = calls_of([&] { on_gpu->update(data.rows); });
    add_one<<<1, 256>>>(on_gpu->root());
    const auto download = calls_of([&] { on_gpu->download(data.rows); });
    for (const auto& calls : {upload, update, download}) {
      EXPECT_EQ(calls.copies, 1);
      EXPECT_EQ(calls.allocations, 0);
    }
    EXPECT_TRUE(data.was_raised_by(1));
  }
}

TEST_F(Transfer, NativeModeIsOneCopyEachWayAndRunsMemberFunctions) {
  table data(1000);
  std::optional<ferry::native_arena<std::vector<Row>>> on_gpu;
  EXPECT_EQ(calls_of([&] { on_gpu = ferry::upload_native(data.rows); }).copies, 1);
  add_one_natively<<<1, 256>>>(on_gpu->get(), 1000);
  EXPECT_EQ(calls_of([&] { on_gpu->download(data.rows); }).copies, 1);
  EXPECT_TRUE(data.was_raised_by(1));
}

TEST_F(Transfer, DownloadsToAHostArenaThatCanGoBack) {
  table data(10);
  auto first = ferry::upload(data.rows);
  add_one<<<1, 32>>>(first.root());
  auto on_host = first.download();
  EXPECT_EQ((*on_host.root())[9].items[0], 10);
  auto second = ferry::upload(on_host);
  add_one<<<1, 32>>>(second.root());
  second.download(data.rows);
  EXPECT_TRUE(data.was_raised_by(2));
}

__global__ void add_one_slowly(ferry::flat<Row>* row) {
  for (const auto start = clock64(); clock64() - start < 50'000'000;) {
  }
  ++row->items[0];
}

TEST_F(Transfer, DownloadWaitsForKernelsOnAnyStream) {
  table data(1);
  const gpu_test::stream stream;
  auto on_gpu = ferry::upload(data.rows[0]);
  add_one_slowly<<<1, 1, 0, stream>>>(on_gpu.root());
  on_gpu.download(data.rows[0]);
  EXPECT_TRUE(data.was_raised_by(1));
}

TEST_F(Transfer, AKernelThatOutlivesItsArenaCannotTouchTheNext) {
  table data(1);
  const gpu_test::stream stream;
  {
    auto dropped = ferry::upload(data.rows[0]);
    add_one_slowly<<<1, 1, 0, stream>>>(dropped.root());
  }
  ferry::upload(data.rows[0]).download(data.rows[0]);
  EXPECT_TRUE(data.was_raised_by(0));
}

TEST_F(Transfer, BadCountsAreRefusedBeforeAnyCopy) {
  table data(3);
  const auto calls = calls_of([&] {
    data.rows[2].count = -1;
    EXPECT_FERRY_ERROR(ferry::upload(data.rows), "[2].items");
    data.rows[2] = {nullptr, 4};
    EXPECT_FERRY_ERROR(ferry::upload(data.rows), "null");
  });
  EXPECT_EQ(calls.copies, 0);
}

TEST_F(Transfer, RunningOutOfDeviceMemoryIsAnErrorAndTheNextCallWorks) {
  table data(3);
  EXPECT_FERRY_ERROR(ferry::upload(data.rows, ferry::options{.spare = std::size_t{1} << 40}),
                     "out of memory");
  ferry::upload(data.rows).download(data.rows);
  EXPECT_TRUE(data.was_raised_by(0));
}

__global__ void overstate_count(ferry::flat<std::vector<Row>>* rows) {
  (*rows)[0].items[0] = 99;
  (*rows)[2].count = 1 << 20;
}

TEST_F(Transfer, AScribbledCountLeavesTheHostObjectsAlone) {
  table data(3);
  auto on_gpu = ferry::upload(data.rows);
  overstate_count<<<1, 1>>>(on_gpu.root());
  EXPECT_FERRY_ERROR(on_gpu.download(data.rows), "[2].items");
  EXPECT_TRUE(data.was_raised_by(0));
}

struct Cell {
  int value;
  Cell* next;
};
FERRY_DESCRIBE(Cell, value, (next, ferry::one));

__global__ void follow_null(ferry::flat<Cell>* cell) {
  cell->value = 2;
  cell->next->value = 3;
}

// These two end the CUDA context, so each has a process of its own.
using TransferDeathTest = gpu_test::on_gpu;

TEST_F(TransferDeathTest, AFailedKernelIsReportedAndChangesNothing) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [] {
    Cell cell{1, nullptr};
    auto on_gpu = ferry::upload(cell);
    follow_null<<<1, 1>>>(on_gpu.root());
    std::fputs(gpu_test::error_of([&] { on_gpu.download(cell); }).c_str(), stderr);
    return cell.value;
  };
  EXPECT_EXIT(std::exit(run()), testing::ExitedWithCode(1), "an earlier kernel failed");
}

TEST_F(TransferDeathTest, SurvivesADeviceResetAndAStaticArena) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [] {
    static std::optional<ferry::device_arena<std::vector<Row>>> lasting;
    table data(100);
    lasting = ferry::upload(data.rows);
    (void)ferry::upload(data.rows);
    cudaDeviceReset();
    std::fputs(gpu_test::error_of([&] { lasting->download(data.rows); }).c_str(), stderr);
    lasting = ferry::upload(data.rows);
    add_one<<<1, 32>>>(lasting->root());
    lasting->download(data.rows);
    ferry::release_caches();
    return data.was_raised_by(1) && cudaGetLastError() == cudaSuccess;
  };
  EXPECT_EXIT(std::exit(run()), testing::ExitedWithCode(1), "cudaDeviceReset");
}

// These take seconds, and the first needs 20 GiB of host memory.
using Scale = gpu_test::on_gpu;

struct Blob {
  std::uint64_t size;
  std::uint8_t* bytes;
  std::vector<int> after;
};
FERRY_DESCRIBE(Blob, size, (bytes, ferry::array(self.size)), after);

__global__ void invert(ferry::flat<Blob>* blob) {
  const std::uint64_t first = blockIdx.x * blockDim.x + threadIdx.x;
  for (auto i = first; i < blob->size; i += gridDim.x * blockDim.x) blob->bytes[i] ^= 0xff;
  if (first == 0) ++blob->after[0];
}

std::size_t free_device_memory() {
  std::size_t free = 0, total = 0;
  cudaMemGetInfo(&free, &total);
  return free;
}

TEST_F(Scale, SixGibibytesInOneArrayMakeTheRoundTrip) {
  constexpr std::uint64_t size = std::uint64_t{6} << 30;
  const std::uint64_t host_memory = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  if (free_device_memory() < size + size / 8 || host_memory < 4 * size) {
    GTEST_SKIP() << "too little memory";
  }
  std::vector<std::uint64_t> words(size / 8);
  std::iota(words.begin(), words.end(), 0);
  Blob blob{size, reinterpret_cast<std::uint8_t*>(words.data()), {41}};
  auto on_gpu = ferry::upload(blob);
  invert<<<1024, 1024>>>(on_gpu.root());
  on_gpu.download(blob);
  std::uint64_t wrong = 0;
  for (std::uint64_t i = 0; i < words.size(); ++i) wrong += words[i] != ~i;
  EXPECT_EQ(wrong, 0);
  EXPECT_EQ(blob.after[0], 42);
}

std::size_t resident_memory() {
  std::size_t total = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> total >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

TEST_F(Scale, AHundredThousandRoundTripsLeaveMemoryFlat) {
  table data(20);
  const auto round_trips = [&](int count) {
    for (int i = 0; i < count; ++i) {
      auto on_gpu = ferry::upload(data.rows);
      add_one<<<1, 32>>>(on_gpu.root());
      on_gpu.download(data.rows);
    }
  };
  round_trips(5000);
  const std::size_t resident = resident_memory();
  EXPECT_EQ(calls_of([&] { round_trips(100'000); }).allocations, 0);
  EXPECT_LT(resident_memory(), resident + (1 << 20));
  EXPECT_TRUE(data.was_raised_by(105'000));
}

}  // namespace
