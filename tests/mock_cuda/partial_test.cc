// Transfers with ferry::only.

#include <list>
#include <optional>
#include <span>

#include "tests/mock_cuda/fluid.h"
#include "tests/support/errors.h"
#include "tests/support/half_edges.h"

namespace {

using namespace fluids;
using fake_cuda::bytes_down;
using fake_cuda::bytes_up;
using fake_cuda::clear_counts;
using ferry::only;

class Partial : public fake_cuda::test {
 protected:
  void SetUp() override {
    test::SetUp();
    arena = ferry::upload(fluid);
    device = arena->root();
    clear_counts();
  }

  void TearDown() override {
    arena.reset();
    test::TearDown();
  }

  Fluid fluid = make_fluid(1000);
  std::optional<ferry::device_arena<Fluid>> arena;
  ferry::flat<Fluid>* device = nullptr;
};

TEST_F(Partial, AnUpdateChangesTheNamedBytesAndNoOthers) {
  device->step = device->speeds[9] = device->speeds[12] = device->cells[3].mass = -1;
  fluid.time = fluid.step = fluid.speeds[10] = fluid.speeds[12] = fluid.cells[3].tags[2] = 50;
  arena->update(fluid,
                only(fluid.time, std::span(fluid.speeds).subspan(10, 2), fluid.cells[3].tags));
  EXPECT_EQ((ints{device->time, device->speeds[10], device->cells[3].tags[2]}), ints(3, 50));
  EXPECT_EQ((ints{device->step, device->speeds[9], device->speeds[12], device->cells[3].mass}),
            ints(4, -1));
  EXPECT_LT(bytes_up(), 50);
}

TEST_F(Partial, FollowsPointersIntoAnArray) {
  ferry::test::Surface surface = ferry::test::make_surface(100);
  for (auto& edge : surface.edges) edge = {nullptr, nullptr, nullptr, 0};
  surface.edges[3].twin = &surface.edges[50];
  surface.edges[50].twin = &surface.edges[3];
  auto on_gpu = ferry::upload(surface);
  auto& flat = *on_gpu.root();
  for (auto& edge : surface.edges) edge.weight = 1;
  on_gpu.update(surface, only(surface.selected));
  EXPECT_EQ((ints{flat.edges[3].weight, flat.edges[4].weight, flat.edges[50].weight}),
            (ints{1, 0, 1}));
  for (auto& edge : flat.edges) edge.weight = 2;
  on_gpu.download(surface, only(surface.selected));
  EXPECT_EQ((ints{surface.edges[49].weight, surface.edges[50].weight}), (ints{1, 2}));
}

struct Terse {
  ints items;
  int after;
};
FERRY_DESCRIBE(Terse, (items, ferry::compact), after);

TEST_F(Partial, ACompactVectorMayShrinkEitherWay) {
  Terse terse{{1, 2, 3, 4}, 5};
  auto on_gpu = ferry::upload(terse);
  auto& flat = *on_gpu.root();
  terse.items = {6, 7, 8};
  on_gpu.update(terse, only(terse.items));
  EXPECT_EQ(ints(flat.items.begin(), flat.items.end()), terse.items);
  EXPECT_EQ(flat.after, 5);
  flat.items.assign(flat.items.data(), 2);
  on_gpu.download(terse, only(terse.items));
  EXPECT_EQ(terse.items, (ints{6, 7}));
}

TEST_F(Partial, AMemberTakesAllThatItLeadsTo) {
  fluid.cells[4].tags[3] = fluid.walls[5] = -1;
  fluid.name[0] = 'l';
  device->sums[1] = 1;
  arena->update_async(fluid, only(fluid.cells, fluid.walls, fluid.name, fluid.sums), stream);
  cudaStreamSynchronize(stream);
  EXPECT_EQ(device->cells[4].tags[3], -1);
  EXPECT_EQ(device->walls[5], -1);
  EXPECT_STREQ(device->name.c_str(), "later");
  EXPECT_EQ(device->sums[1], 0);
  EXPECT_LT(bytes_up(), 4500);
}

TEST_F(Partial, ADownloadChangesTheNamedMembersAndNoOthers) {
  device->time = device->step = device->speeds[1] = device->speeds[2] = device->walls[0] = -1;
  device->cells[1].mass = device->cells[2].mass = device->cells[2].tags[0] = -1;
  Fluid expected = fluid;
  expected.step = expected.speeds[2] = expected.cells[2].mass = expected.cells[2].tags[0] = -1;
  arena->download(fluid,
                  only(fluid.step, fluid.speeds[2], fluid.walls, std::span(fluid.cells).last(3)));
  EXPECT_EQ(fluid, expected);
}

TEST_F(Partial, ResultsAreReadAndClearedStepAfterStep) {
  for (const int count : {3, 8, 0, 1}) {
    for (int i = 0; i < count; ++i) device->events.push_back(i);
    arena->download(fluid, only(fluid.events));
    EXPECT_EQ(fluid.events, counting(count));
    fluid.events.clear();
    arena->update(fluid, only(fluid.events));
  }
  EXPECT_LT(bytes_down(), 1000);
  fluid.events = {4, 5};
  arena->update(fluid, only(fluid.events));
  EXPECT_EQ(values_of(device->events), fluid.events);
}

TEST_F(Partial, AChangedShapeIsAnErrorThatChangesNothing) {
  const Fluid original = fluid;
  device->time = -1;
  swap(device->speeds, device->sums);
  EXPECT_FERRY_ERROR(arena->download(fluid, only(fluid.time, fluid.speeds[0])),
                     "speeds: its size or target has changed on the device");
  for (int i = 0; i < 9; ++i) device->events.push_back(i);
  EXPECT_THROW(arena->download(fluid, only(fluid.time, fluid.events)), ferry::overflow);
  EXPECT_EQ(fluid, original);

  fluid.cells[1].tags.push_back(1);
  EXPECT_FERRY_ERROR(arena->update(fluid, only(fluid.cells)),
                     "cells[1].tags: its size or target has changed on the host");
  fluid.cells.pop_back();
  EXPECT_FERRY_ERROR(arena->update(fluid, only(fluid.cells[0])), "cells: its size");
  EXPECT_EQ(bytes_up(), 0);
}

TEST_F(Partial, APartOfSomethingElseIsAnError) {
  Fluid other = fluid;
  EXPECT_FERRY_ERROR(arena->update(fluid, only(fluid.time, other.time)), "argument 2");
  EXPECT_FERRY_ERROR(arena->download(other, only(other.time)), "not the object that was uploaded");
}

struct Node {
  int value;
  Node* next;
  int* items;
  int count;
};
FERRY_DESCRIBE(Node, value, (next, ferry::one), (items, ferry::array(self.count)), count);

TEST_F(Partial, FollowsCyclesAndSharedArraysInNativeMode) {
  int items[] = {1, 2, 3};
  Node second{2, nullptr, items + 1, 2};
  Node first{1, &second, items, 3};
  second.next = &first;
  auto native = ferry::upload_native(first);
  second.value = items[2] = 9;
  native.update(first, only(first.next));
  EXPECT_EQ(native.get()->next->value, 9);
  EXPECT_EQ(native.get()->items[2], 9);

  native.get()->items[0] = native.get()->items[1] = 7;
  native.download(first, only(second.items));
  EXPECT_EQ((ints{items[0], items[1]}), (ints{1, 7}));

  native.get()->next->count = 3;
  EXPECT_THROW(native.download(first, only(second.count)), ferry::error);
  EXPECT_EQ(second.count, 2);
  second.count = 1;
  EXPECT_FERRY_ERROR(native.update(first, only(second.count)), "changed on the host");
}

struct Odd {
  std::optional<Cell> cell;
  std::list<int> list;
};
FERRY_DESCRIBE(Odd, cell, list);

TEST_F(Partial, GoesIntoAnOptionalButNotIntoAList) {
  Odd odd{Cell{1, {2}}, {3}};
  auto on_gpu = ferry::upload(odd);
  odd.cell = Cell{4, {5}};
  on_gpu.update(odd);
  on_gpu.root()->cell->mass = on_gpu.root()->cell->tags[0] = 6;
  on_gpu.download(odd, only(odd.cell->mass));
  EXPECT_EQ(odd.cell, (Cell{6, {5}}));
  odd.cell->mass = 7;
  on_gpu.update(odd, only(odd.cell));
  EXPECT_EQ(on_gpu.root()->cell->mass, 7);
  EXPECT_EQ(on_gpu.root()->cell->tags[0], 5);
  EXPECT_FERRY_ERROR(on_gpu.update(odd, only(odd.list)), "cannot go into a list");
}

}  // namespace
