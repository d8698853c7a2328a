// flatc's object-API types through the packer. Host code plays the kernels' part.

#include <ferry/ferry.h>
#include <gmock/gmock.h>

#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "features_ferry_objects.h"
#include "large_ferry_objects.h"
#include "objects_ferry_objects.h"
#include "tests/schema/buffers.h"

namespace schema_test {
namespace {

namespace jobs = ::jobs::root;
using testing::ElementsAre;
using testing::HasSubstr;

std::string bytes_of(const demo::EverythingT& object) {
  const auto buffer = build(object);
  return {buffer.begin(), buffer.end()};
}

TEST(Objects, KernelsSeeEveryKindOfField) {
  const auto all = everything();
  const auto arena = ferry::pack(all);
  const auto& flat = *arena.root();
  EXPECT_STREQ(flat.title.c_str(), "all");
  EXPECT_EQ(flat.scalars->i32, 5);
  EXPECT_FALSE(flat.scalars->maybe_count.has_value());
  EXPECT_EQ(flat.items[2]->count, 8);
  EXPECT_EQ(flat.names[1].size(), 3);
  EXPECT_EQ(flat.next, nullptr);

  static_assert(std::is_same_v<ferry::flat<demo::geometry::Point>, demo::geometry::wire::Point>);
  EXPECT_EQ(flat.points[1].y(), 5);
  EXPECT_EQ(flat.pose->origin().z(), 3);

  EXPECT_EQ(flat.shape.type, demo::Shape_Item);
  EXPECT_EQ(flat.shape.value.as<ferry::flat<demo::ItemT>>()->count, 4);
  EXPECT_STREQ(flat.shapes[1].value.as<ferry::flat<std::string>>()->c_str(), "label");
}

TEST(Objects, ChangesComeBackAndMakeAnOrdinaryFlatBuffer) {
  auto all = everything();
  auto arena = ferry::pack(all);
  auto& flat = *arena.root();
  flat.items[1]->count = 11;
  flat.points[0].mutate_x(-1);
  flat.scalars->maybe_count = 12;
  flat.shapes[0].value.as<demo::geometry::wire::Point>()->mutate_z(13);
  arena.unpack(all);

  const auto buffer = build(all);
  ASSERT_TRUE(flatc_accepts(buffer));
  const auto* read = demo::GetEverything(buffer.data());
  EXPECT_EQ(read->items()->Get(1)->count(), 11);
  EXPECT_EQ(read->points()->Get(0)->x(), -1);
  EXPECT_EQ(read->scalars()->maybe_count(), 12);
  EXPECT_EQ(read->shapes()->GetAs<demo::geometry::Point>(0)->z(), 13);
}

TEST(Objects, AnEmptyObjectTakesTheWholeArena) {
  const auto all = everything();
  const auto arena = ferry::pack(all);
  demo::EverythingT fresh;
  ferry::open<demo::EverythingT>(arena.bytes()).unpack(fresh);
  EXPECT_EQ(bytes_of(fresh), bytes_of(all));
}

TEST(Objects, AUnionOwnsItsValue) {
  auto all = everything();
  auto arena = ferry::pack(all);
  auto& flat = *arena.root();
  swap(flat.shape, flat.shapes[1]);
  flat.shapes[0] = flat.shapes[1];
  EXPECT_THAT(error_of([&] { arena.unpack(all); }), HasSubstr("only one may own it"));
  EXPECT_EQ(bytes_of(all), bytes_of(everything()));

  flat.shapes.pop_back();
  arena.unpack(all);
  EXPECT_EQ(*all.shape.AsLabel(), "label");
  ASSERT_EQ(all.shapes.size(), 1);
  EXPECT_EQ(all.shapes[0].AsItem()->name, "box");
}

TEST(Objects, AKernelClearsAUnionByItsTag) {
  auto all = everything();
  auto arena = ferry::pack(all);
  arena.root()->shape.type = demo::Shape_NONE;
  arena.unpack(all);
  EXPECT_EQ(all.shape.type, demo::Shape_NONE);
  EXPECT_EQ(all.shape.value, nullptr);
}

TEST(Objects, UnionTagsMayBeSparseOrUnknown) {
  jobs::JobT job;
  job.plan.Set(jobs::JobT());
  job.plan.AsJob()->plan.type = static_cast<jobs::Plan>(9);  // As UnPack leaves a newer member.
  auto arena = ferry::pack(job);
  arena.root()->plan.value.as<ferry::flat<jobs::JobT>>()->bounds.mutate_high(6);
  arena.unpack(job);
  EXPECT_EQ(job.plan.AsJob()->bounds.high(), 6);
  EXPECT_EQ(job.plan.AsJob()->plan.type, 9);
}

TEST(Objects, AttributesGiveDirections) {
  jobs::JobT job;
  job.input = job.output = job.work = {1, 2};
  auto arena = ferry::pack(job);
  auto& flat = *arena.root();
  EXPECT_THAT(flat.input, ElementsAre(1, 2));
  EXPECT_THAT(flat.output, ElementsAre(0, 0));
  EXPECT_THAT(flat.work, ElementsAre(0, 0));
  flat.input[0] = flat.output[0] = flat.work[0] = flat.limit = 7;
  arena.unpack(job);
  EXPECT_THAT(job.input, ElementsAre(1, 2));
  EXPECT_THAT(job.output, ElementsAre(7, 0));
  EXPECT_THAT(job.work, ElementsAre(1, 2));
  EXPECT_EQ(job.limit, 0);
}

TEST(Objects, AttributesGiveCapacities) {
  jobs::JobT job;
  job.limit = 3;
  auto arena = ferry::pack(job);
  auto& flat = *arena.root();
  EXPECT_EQ(flat.ranges.capacity(), 2);
  EXPECT_TRUE(flat.ranges.push_back(jobs::wire::Range(1, 9)));
  for (const int value : {4, 5, 6}) EXPECT_TRUE(flat.found.push_back(value));
  arena.unpack(job);
  EXPECT_THAT(job.found, ElementsAre(4, 5, 6));
  EXPECT_EQ(job.ranges.at(0).high(), 9);

  EXPECT_FALSE(flat.found.push_back(7));
  EXPECT_THAT(error_of([&] { arena.unpack(job); }), HasSubstr("JobT.found"));
}

TEST(Objects, ATableMayHaveMoreFieldsThanADescriptionHasEntries) {
  large::SettingsT settings;
  settings.field1 = 1;
  auto arena = ferry::pack(settings);
  arena.root()->field130 = arena.root()->field1;
  arena.unpack(settings);
  EXPECT_EQ(settings.field130, 1);
}

TEST(Objects, FollowFlatcsPointerAttributes) {
  jobs::JobT job;
  job.shared = std::make_shared<jobs::StepT>();
  job.borrowed = &job.bounds;
  job.owner = job.shared.get();
  auto arena = ferry::pack(job);
  arena.root()->borrowed->mutate_low(3);
  arena.root()->shared->cost = arena.root()->bounds.low() + 1;
  arena.unpack(job);
  EXPECT_EQ(job.shared->cost, 4);
  EXPECT_EQ(job.owner, job.shared.get());
}

}  // namespace
}  // namespace schema_test
