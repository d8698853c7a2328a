// Whole transfers: their calls, directions, growth and the pinned copy.

#include <algorithm>
#include <map>
#include <span>

#include "tests/mock_cuda/fluid.h"
#include "tests/support/errors.h"

namespace {

using namespace fluids;
using fake_cuda::bytes_down;
using fake_cuda::bytes_up;
using fake_cuda::calls;
using fake_cuda::clear_counts;
using Arena = fake_cuda::test;

TEST_F(Arena, AWarmUploadOnlyCopiesWaitsAndAsksForTheDevice) {
  const Cell cell{1, counting(50)};
  (void)ferry::upload(cell);
  clear_counts();
  (void)ferry::upload(cell);
  EXPECT_EQ(copies(), 1);
  EXPECT_EQ(calls("cudaStreamSynchronize"), 1);
  EXPECT_EQ(calls("cuda"), 2 + calls("cudaGetDevice"));
}

TEST_F(Arena, EachDirectionIsOneCopyOfItsOwnMembers) {
  Fluid fluid = make_fluid(1000);
  auto on_gpu = ferry::upload(fluid);
  auto& device = *on_gpu.root();
  EXPECT_EQ(values_of(device.walls), fluid.walls);
  EXPECT_EQ(values_of(device.sums), ints(1000, 0));
  EXPECT_EQ(values_of(device.work), ints(1000, 0));
  device.walls[0] = device.speeds[0] = device.sums[0] = device.work[0] = -1;

  Fluid expected = fluid;
  expected.sums.assign(1000, 0);
  expected.speeds[0] = expected.sums[0] = -1;
  on_gpu.download(fluid);
  EXPECT_EQ(fluid, expected);
  EXPECT_EQ(copies(), 2);
  EXPECT_EQ(on_gpu.stats().copies, 2);
  EXPECT_EQ(bytes_up() / 4000, 2);
  EXPECT_EQ(bytes_down() / 4000, 2);
}

TEST_F(Arena, ScratchIsNotPinned) {
  Fluid fluid = make_fluid();
  fluid.work.resize(1 << 20);
  ferry::upload(fluid).download(fluid);
  EXPECT_EQ(fake_cuda::pinned_bytes(), 4096);
}

TEST_F(Arena, AnUnchangedShapeKeepsItsAddressesAndAllocatesNothing) {
  Fluid fluid = make_fluid();
  auto on_gpu = ferry::upload(fluid);
  auto* const device = on_gpu.root();
  device->sums[0] = 1;
  fluid.cells[3].tags[1] = -1;
  clear_counts();
  on_gpu.update(fluid);
  EXPECT_EQ(copies(), 1);
  EXPECT_EQ(allocations(), 0);
  EXPECT_EQ(device->cells[3].tags[1], -1);
  EXPECT_EQ(device->sums[0], 0);

  Fluid twin = fluid;
  twin.time = 5;
  on_gpu.update(twin);
  EXPECT_EQ(on_gpu.root(), device);
  EXPECT_EQ(device->time, 5);
}

TEST_F(Arena, AMapKeepsItsAddressesToo) {
  std::map<int, int> squares{{2, 4}, {3, 0}};
  auto on_gpu = ferry::upload(squares);
  auto* const device = on_gpu.root();
  squares[3] = 9;
  on_gpu.update(squares);
  EXPECT_EQ(on_gpu.root(), device);
  EXPECT_EQ(device->find(3)->second, 9);
}

TEST_F(Arena, AChangedShapeIsNoticed) {
  Fluid fluid = make_fluid();
  auto on_gpu = ferry::upload(fluid);
  for (const int size : {5000, 0, 3}) {
    fluid.cells[2].tags = counting(size);
    on_gpu.update(fluid);
    EXPECT_EQ(values_of(on_gpu.root()->cells[2].tags), counting(size));
    EXPECT_EQ(values_of(on_gpu.root()->cells[4].tags), fluid.cells[4].tags);
  }
}

TEST_F(Arena, RunRetriesWithExactlyEnough) {
  Fluid fluid = make_fluid();
  auto on_gpu = ferry::upload(fluid, {.spare = 16});
  const auto kernel = [&](ferry::flat<Fluid>* device) {
    ++device->time;
    for (int i = 0; i < 20; ++i) device->events.push_back(i);
    on_gpu.spare().assign(device->cells[0].tags, 100);
  };
  kernel(on_gpu.root());
  EXPECT_THROW(on_gpu.download(fluid), ferry::overflow);
  EXPECT_EQ(fluid, make_fluid());

  on_gpu.update(fluid);
  EXPECT_EQ(on_gpu.run(fluid, kernel), 1);
  EXPECT_EQ(on_gpu.root()->events.capacity(), 20);
  EXPECT_EQ(on_gpu.spare().allocate<int>(), nullptr);
  EXPECT_EQ(fluid.time, 2);
  EXPECT_EQ(fluid.events, counting(20));
  EXPECT_EQ(fluid.cells[0].tags, ints(100, 0));

  fluid.events.clear();
  on_gpu.update(fluid);
  EXPECT_EQ(on_gpu.run(fluid, kernel), 0);
}

TEST_F(Arena, RunGrowsAgainWhenTheHostsVectorsAreFullOfEarlierResults) {
  std::vector<List> lists(2);
  auto on_gpu = ferry::upload(lists, ferry::options{.context = Limit{4}});
  for (const int count : {4, 5, 6}) {
    const auto kernel = [count](auto* device) {
      for (auto& list : *device) list.items.resize(count);
    };
    EXPECT_EQ(on_gpu.run(lists, kernel), count > 4 ? 1 : 0);
    EXPECT_EQ(lists[1].items.size(), count);
  }
}

struct Bin {
  int* items;
  int count;
};
FERRY_DESCRIBE(Bin, (items, ferry::array(self.count).capacity(2)), count);

TEST_F(Arena, RunCannotGrowTheBufferBehindAPointer) {
  int items[2] = {};
  Bin bin{items, 0};
  auto on_gpu = ferry::upload_native(bin);
  EXPECT_FERRY_ERROR(on_gpu.run(bin, [](Bin* device) { device->count = 3; }), "needs 3 elements");
  EXPECT_EQ(bin.count, 0);
}

TEST_F(Arena, ANativeRangeGivesItsElements) {
  int items[4] = {};
  std::vector<Bin> bins{{items, 1}, {items + 2, 0}};
  auto on_gpu = ferry::upload_native(std::span(bins));
  ferry::push_back(on_gpu.get()[1].items, on_gpu.get()[1].count, 2, 7);
  on_gpu.download(std::span(bins));
  EXPECT_EQ(bins[1].count, 1);
  EXPECT_EQ(items[2], 7);

  bins.clear();
  ferry::upload_native(bins).download(bins);
  EXPECT_TRUE(bins.empty());
}

TEST_F(Arena, EditsOfThePinnedCopyGoInOneCopy) {
  Fluid fluid = make_fluid();
  auto on_gpu = ferry::upload(fluid);
  auto& host = *on_gpu.host();
  EXPECT_EQ(values_of(host.sums), ints(10, 0));
  host.walls[1] = -1;
  host.events.push_back(5);
  clear_counts();
  on_gpu.send();
  EXPECT_EQ(copies(), 1);
  EXPECT_EQ(on_gpu.root()->walls[1], -1);
  EXPECT_EQ(values_of(on_gpu.root()->events), ints{5});

  on_gpu.root()->sums[2] = 6;
  on_gpu.root()->events.push_back(8);
  on_gpu.fetch();
  EXPECT_EQ(host.sums[2], 6);
  on_gpu.send();
  EXPECT_EQ(on_gpu.root()->sums[2], 0);
  on_gpu.download(fluid);
  EXPECT_EQ(fluid.events, (ints{5, 8}));
}

struct Results {
  ints sums, events;
};
FERRY_DESCRIBE(Results, (sums, ferry::out), (events, ferry::capacity(2)));

TEST_F(Arena, AnOutputThatASendPassesOverStillStartsAsZero) {
  auto on_gpu = ferry::upload(Results{{1, 2}, {}});
  on_gpu.host()->sums[1] = 3;
  on_gpu.host()->events.push_back(4);
  on_gpu.send();
  EXPECT_EQ(values_of(on_gpu.root()->sums), ints(2, 0));
  EXPECT_EQ(values_of(on_gpu.root()->events), ints{4});
}

TEST_F(Arena, IsBuiltInPlaceAndSendsOnlyWhatWasAllocated) {
  auto on_gpu = ferry::build<std::vector<Cell>>(ferry::options{.spare = 1 << 22});
  auto& cells = *on_gpu.host();
  ASSERT_TRUE(on_gpu.host_spare().assign(cells, 2));
  ASSERT_TRUE(on_gpu.host_spare().assign(cells[1].tags, 3));
  cells[1].tags[2] = 9;
  clear_counts();
  on_gpu.send();
  EXPECT_EQ(copies(), 1);
  std::vector<Cell> result;
  on_gpu.download(result);
  EXPECT_EQ(result, (std::vector<Cell>{{}, {0, {0, 0, 9}}}));
  EXPECT_LT(bytes_up() + bytes_down(), 500);
}

TEST_F(Arena, OnePackedArenaGoesToEveryDevice) {
  Fluid fluid = make_fluid();
  auto packed = ferry::pack(fluid);
  packed.root()->events.push_back(3);
  std::vector<ferry::device_arena<Fluid>> copies;
  for (const int device : {1, 0}) {
    cudaSetDevice(device);
    copies.push_back(ferry::upload(packed));
    copies.back().root()->time = device;
    cudaPointerAttributes attributes{};
    cudaPointerGetAttributes(&attributes, copies.back().root());
    EXPECT_EQ(attributes.device, device);
  }
  copies[0].download_async(stream);
  copies[0].unpack(fluid);
  EXPECT_EQ(fluid.time, 1);
  EXPECT_EQ(fluid.events, ints{3});

  fluid.speeds.resize(100'000);
  copies[0].update(fluid);
  cudaPointerAttributes attributes{};
  cudaPointerGetAttributes(&attributes, copies[0].root());
  EXPECT_EQ(attributes.device, 1);
}

TEST_F(Arena, AnOpenedArenaGoesAsItIsAndComesBackWhole) {
  std::vector<List> lists{{{1}}, {}};
  const auto packed = ferry::pack(lists, ferry::options{.context = Limit{3}});
  auto on_gpu = ferry::upload(ferry::open<std::vector<List>, Limit>(packed.bytes()));
  (*on_gpu.root())[1].items.push_back(2);
  std::vector<List> fresh;
  on_gpu.download(fresh);
  EXPECT_EQ(fresh, (std::vector<List>{{{1}}, {{2}}}));
  EXPECT_EQ(copies(), 2);
  EXPECT_FERRY_ERROR(on_gpu.stage(fresh), "came from open or load");

  fresh.emplace_back();
  on_gpu.update(fresh);
  EXPECT_EQ((*on_gpu.root())[2].items.capacity(), 3);
}

TEST_F(Arena, AnOpenedArenaDownloadsToAHostArena) {
  using Rows = std::vector<ints>;
  const auto packed = ferry::pack(Rows{{1, 2}, {}}, ferry::options{.spare = 64});
  const auto check = [&](ferry::device_arena<Rows> on_gpu) {
    (*on_gpu.root())[0][1] = 7;
    ASSERT_TRUE(on_gpu.spare().assign((*on_gpu.root())[1], 1));
    auto back = on_gpu.download();
    EXPECT_EQ((*back.root())[0][1], 7);
    EXPECT_EQ(back.stats().bytes, packed.bytes().size());
    EXPECT_EQ((*ferry::open<Rows>(back.bytes()).root())[1].size(), 1);
    ASSERT_TRUE(back.spare().assign((*back.root())[1], 2));
    Rows fresh;
    back.unpack(fresh);
    EXPECT_EQ(fresh, (Rows{{1, 7}, {0, 0}}));
    auto again = ferry::upload(back);
    EXPECT_EQ((*again.root())[1].size(), 2);

    (*back.root())[1] = (*back.root())[0];
    EXPECT_FERRY_ERROR(back.unpack(fresh), "only one may own it");
  };
  check(ferry::upload(ferry::open<Rows>(packed.bytes())));
  check(ferry::upload(ferry::open<Rows>(packed.bytes()), ferry::overlap{}));
}

TEST_F(Arena, DownloadsToAHostArenaWithItsInput) {
  const Fluid fluid = make_fluid();
  auto on_gpu = ferry::upload(fluid);
  EXPECT_TRUE(std::ranges::equal(on_gpu.download(stream).image().bytes(),
                                 ferry::pack(fluid).image().bytes()));
}

struct Page {
  ints words;
};
FERRY_DESCRIBE(Page, (words, ferry::capacity(1).align(4096)));

TEST_F(Arena, KeepsAnAlignmentBeyondCudas) {
  for (int i = 0; i < 4; ++i) {
    const auto on_gpu = ferry::upload(Page{{1}});
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(on_gpu.root()->words.data()) % 4096, 0);
  }
}

TEST_F(Arena, SaysWhenItWasMovedAwayOrItsDeviceReset) {
  Cell cell;
  auto first = ferry::upload(cell);
  auto second = std::move(first);
  // NOLINTNEXTLINE(bugprone-use-after-move, clang-analyzer-cplusplus.Move): the point of the test
  EXPECT_FERRY_ERROR(first.download(cell), "moved away");
  cudaDeviceReset();
  EXPECT_FERRY_ERROR(second.download(cell), "cudaDeviceReset");
}

}  // namespace
