// Transfers with ferry::overlap.

#include <algorithm>
#include <span>

#include "tests/mock_cuda/fluid.h"
#include "tests/support/errors.h"
#include "tests/support/knots.h"
#include "tests/support/tracks.h"

namespace {

using namespace fluids;
using ferry::test::make_tracks;
using ferry::test::tracks;
using Waves = fake_cuda::test;

Fluid many_cells(int count) {
  Fluid fluid = make_fluid(3000);
  for (int i = 0; i < count; ++i) fluid.cells.push_back({i, counting(i % 5, i)});
  fluid.events = {1};
  return fluid;
}

TEST_F(Waves, GiveTheSameBytesAsOneCopyWhereverTheyAreCut) {
  const Fluid fluid = many_cells(700);
  for (const std::size_t spare : {0, 100}) {
    const auto packed = ferry::pack(fluid, {.spare = spare});
    for (const std::size_t bound : {0, 50, 333, 4096, 20'000, 1 << 20}) {
      auto on_gpu = ferry::upload(fluid, ferry::options{.spare = spare}, ferry::overlap{bound});
      auto as_it_is = ferry::upload(packed, ferry::overlap{bound + 100});
      for (const auto* root : {on_gpu.root(), as_it_is.root()}) {
        const auto* start =
            reinterpret_cast<const std::byte*>(root) - packed.image().plan()->root_offset();
        EXPECT_TRUE(std::equal(packed.bytes().begin(), packed.bytes().end(), start)) << bound;
      }
    }
  }
}

TEST_F(Waves, CutArraysOfPointersAndLongLeavesAnywhere) {
  const tracks all = make_tracks(300, 1);
  const auto packed = ferry::pack(all);
  for (const std::size_t bound : {400, 777, 5000, 100'000}) {
    auto on_gpu = ferry::upload(all, ferry::overlap{bound});
    const auto back = on_gpu.download();
    EXPECT_TRUE(std::ranges::equal(back.bytes(), packed.bytes())) << bound;
  }
}

TEST_F(Waves, CutPaddedElementsAnywhere) {
  struct Hit {
    char layer;
    int time;
    char side;
  };
  std::vector<std::vector<Hit>> rows(200);
  for (std::size_t i = 0; i != rows.size(); ++i) {
    rows[i].resize(i % 50 == 7 ? 900 : i % 4);
    std::ranges::fill(std::as_writable_bytes(std::span(rows[i])), std::byte{0xdd});
  }
  const auto packed = ferry::pack(rows);
  for (const std::size_t bound : {400, 777, 5000}) {
    auto on_gpu = ferry::upload(rows, ferry::overlap{bound});
    const auto back = on_gpu.download();
    EXPECT_TRUE(std::ranges::equal(back.bytes(), packed.bytes())) << bound;
  }
}

TEST_F(Waves, CutNodesAnywhere) {
  ferry::test::knots data(500, 30, 20);
  data.net.notes.resize(61, {'a'});
  data.tangle();
  const auto packed = ferry::pack(data.net);
  for (const std::size_t bound : {0, 400, 777, 5000}) {
    auto on_gpu = ferry::upload(data.net, ferry::overlap{bound});
    const auto back = on_gpu.download();
    EXPECT_TRUE(std::ranges::equal(back.bytes(), packed.bytes())) << bound;
  }
}

TEST_F(Waves, BoundThePinnedMemoryOfEveryTransfer) {
  Fluid fluid = many_cells(5000);
  auto on_gpu = ferry::upload_async(fluid, stream, ferry::overlap{16'384});
  EXPECT_GT(copies(), 20);
  fluid.cells[4000].mass = -1;
  cudaStreamSynchronize(stream);
  on_gpu.update(fluid);

  Fluid expected = fluid;
  expected.sums.assign(3000, 0);
  expected.cells[4999].tags[0] = -2;
  expected.events.resize(11, 4);
  const auto kernel = [](ferry::flat<Fluid>* device) {
    device->cells[4999].tags[0] = -2;
    for (int i = 0; i < 10; ++i) device->events.push_back(4);
  };
  EXPECT_EQ(on_gpu.run(fluid, kernel), 1);
  EXPECT_EQ(fluid, expected);
  EXPECT_LE(fake_cuda::pinned_bytes(), 16'384);
  EXPECT_FERRY_ERROR(on_gpu.host(), "upload without ferry::overlap");
}

}  // namespace
