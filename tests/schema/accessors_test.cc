// What the conformance tests cannot compare with flatc: writes, and schemas that flatc rejects.

#include <ferry/schema.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "awkward_ferry.h"
#include "features_ferry.h"
#include "tests/schema/buffers.h"
#include "version_1_ferry.h"
#include "version_1_generated.h"
#include "version_2_ferry.h"
#include "version_2_generated.h"
#include "wide_ferry.h"
#include "wide_generated.h"

namespace schema_test {
namespace {

namespace wire = demo::wire;
namespace geometry = demo::geometry::wire;
namespace awkward = class_::ferry::wire;

static_assert(!std::is_copy_constructible_v<wire::Item>);
static_assert(!std::is_copy_constructible_v<ferry::wire_vector<int>>);
static_assert(std::is_trivially_copyable_v<wire::Grid>);
static_assert(sizeof(geometry::Pose) == sizeof(demo::geometry::Pose));
static_assert(std::ranges::forward_range<ferry::wire_vector<ferry::wire_offset<wire::Item>>>);
static_assert(std::ranges::contiguous_range<ferry::wire_vector<double>>);

TEST(Accessors, WritesLandWhereFlatcReads) {
  auto buffer = build(everything());
  auto* all = ferry::open_wire<wire::Everything>(buffer);
  EXPECT_TRUE(all->mutable_scalars()->mutate_i32(-6));
  all->mutable_pose()->mutable_origin().mutate_y(20);
  all->mutable_pose()->mutate_visible(false);
  all->mutable_grid()->mutable_cells()->Mutate(1, wire::Cell(9, -9));
  (*all->mutable_grid()->mutable_sums())[1] = 0.25;
  for (double& value : *all->mutable_doubles()) value *= 2;
  for (auto* point : *all->mutable_points()) point->mutate_x(-1);
  EXPECT_TRUE(all->mutable_items()->MutableLookupByKey("éclair")->mutate_count(80));
  EXPECT_TRUE(all->mutable_shape_as_Item()->mutate_count(40));
  *all->mutable_shapes()->GetMutableAs<geometry::Point>(0) = {0, 0, 90};
  all->mutable_title()->Mutate(0, 'i');

  ASSERT_TRUE(flatc_accepts(buffer));
  const auto* seen = demo::GetEverything(buffer.data());
  EXPECT_EQ(seen->scalars()->i32(), -6);
  EXPECT_EQ(seen->pose()->origin().y(), 20);
  EXPECT_FALSE(seen->pose()->visible());
  EXPECT_EQ(seen->grid()->cells()->Get(1)->tag(), -9);
  EXPECT_EQ(seen->grid()->sums()->Get(1), 0.25);
  EXPECT_EQ(seen->doubles()->Get(2), 6);
  EXPECT_EQ(seen->points()->Get(1)->x(), -1);
  EXPECT_EQ(seen->items()->Get(2)->count(), 80);
  EXPECT_EQ(seen->shape_as_Item()->count(), 40);
  EXPECT_EQ(seen->shapes()->GetAs<demo::geometry::Point>(0)->z(), 90);
  EXPECT_EQ(seen->title()->str(), "ill");
}

TEST(Accessors, WritingAnOmittedFieldFailsUnlessItChangesNothing) {
  auto buffer = build(everything());
  auto* scalars = ferry::open_wire<wire::Everything>(buffer)->mutable_scalars();
  EXPECT_FALSE(scalars->CheckField(wire::Scalars::VT_U8));
  EXPECT_FALSE(scalars->mutate_u8(1));
  EXPECT_FALSE(scalars->mutate_maybe_count(0));
  EXPECT_TRUE(scalars->mutate_u8(255));
  EXPECT_FALSE(ferry::detail::same_value(0.0, -0.0));
  EXPECT_TRUE(scalars->mutate_not_a_number(std::nanf("")));
  EXPECT_EQ(scalars->u8(), 255);
  EXPECT_TRUE(flatc_accepts(buffer));

  buffer = build(everything(), {.force_defaults = true});
  scalars = ferry::open_wire<wire::Everything>(buffer)->mutable_scalars();
  EXPECT_TRUE(scalars->mutate_flags(wire::Flags_Hot | wire::Flags_Far));
  EXPECT_TRUE(scalars->mutate_flag(false));
  EXPECT_EQ(demo::GetEverything(buffer.data())->scalars()->flags(), (1ULL << 63) + 1);
  EXPECT_FALSE(demo::GetEverything(buffer.data())->scalars()->flag());
}

TEST(Accessors, LooksUpKeysAndComparesText) {
  const auto buffer = build(everything());
  const auto* all = ferry::open_wire<wire::Everything>(buffer);
  static_assert(std::is_same_v<decltype(all->items()->Get(0)), const wire::Item*>);
  EXPECT_EQ(all->items()->LookupByKey(std::string("apple"))->count(), 3);
  EXPECT_EQ(all->items()->LookupByKey(*all->items()->Get(2)->name())->count(), 8);
  for (const char* absent : {"", "app", "apples", "zebra", "\xFF"}) {
    EXPECT_EQ(all->items()->LookupByKey(absent), nullptr) << absent;
  }
  EXPECT_EQ(all->cells()->LookupByKey(7)->tag(), 70);
  EXPECT_EQ(all->cells()->LookupByKey(3), nullptr);
  EXPECT_TRUE(*all->title() == "all");
  EXPECT_TRUE(*all->names()->Get(1) != "b");
  EXPECT_TRUE(*all->names()->Get(1) == std::string_view("b\0c", 3));
  EXPECT_TRUE(*all->title() != *all->names()->Get(0));
}

TEST(Accessors, NamesEnumsUnionsAndFiles) {
  const auto buffer = build(everything(), {.size_prefixed = true});
  const auto* all = wire::GetSizePrefixedEverything(buffer.data());
  EXPECT_EQ(all->shape_as<wire::Item>()->count(), 4);
  EXPECT_EQ(all->shape_as<wire::Empty>(), nullptr);
  EXPECT_STREQ(EnumNameShape(all->shapes_type()->Get(1)), "Label");
  EXPECT_STREQ(EnumNameAxis(geometry::Axis_MIN), "Down");
  EXPECT_STREQ(EnumNameAxis(geometry::Axis{9}), "");
  EXPECT_EQ(+wire::Flags_ANY, +demo::Flags_ANY);
  EXPECT_TRUE(wire::EverythingBufferHasIdentifier(buffer.data() + 4));
  EXPECT_FALSE(wire::EverythingBufferHasIdentifier(buffer.data()));
  EXPECT_STREQ(wire::EverythingExtension(), "every");
}

TEST(Accessors, VersionsReadEachOther) {
  flatbuffers::FlatBufferBuilder builder;
  const auto cat = v1::CreateCat(builder, 7).Union();
  builder.Finish(v1::CreateHomeDirect(builder, 3, "555", v1::Pet_Cat, cat));
  const auto* as_new = ferry::open_wire<v2::wire::Home>(builder.GetBufferSpan());
  EXPECT_EQ(as_new->room_count(), 3);
  EXPECT_EQ(as_new->floors(), 2);
  EXPECT_EQ(as_new->owners(), nullptr);
  EXPECT_EQ(as_new->pet_as_Cat()->lives(), 7);
  EXPECT_EQ(as_new->pet_as_Cat()->name(), nullptr);

  builder.Clear();
  builder.Finish(v2::CreateHome(builder, 4, v2::Pet_Dog, v2::CreateDog(builder).Union(), 5));
  const auto* as_old = ferry::open_wire<v1::wire::Home>(builder.GetBufferSpan());
  EXPECT_EQ(as_old->rooms(), 4);
  EXPECT_EQ(as_old->phone(), nullptr);
  EXPECT_EQ(as_old->pet_type(), 2);
  EXPECT_EQ(as_old->pet_as_Cat(), nullptr);
}

TEST(Accessors, NestedBufferAndPrefixOf64Bits) {
  flatbuffers::FlatBufferBuilder64 inner;
  inner.Finish(wide::CreateNote(inner, inner.CreateString("inside")));
  flatbuffers::FlatBufferBuilder64 builder;
  const auto nested = builder.CreateVector64(
      std::vector<std::uint8_t>(inner.GetBufferSpan().begin(), inner.GetBufferSpan().end()));
  wide::FinishSizePrefixedArchiveBuffer(builder, wide::CreateArchive(builder, 0, 0, 0, 0, nested));

  const auto buffer = builder.Release();
  const auto* archive =
      ferry::open_wire<wide::wire::Archive>(buffer, {.prefix = ferry::size_prefix::bits64});
  EXPECT_EQ(archive, wide::wire::GetSizePrefixedArchive(buffer.data()));
  EXPECT_EQ(archive->nested_nested_root()->text()->str(), "inside");
}

TEST(Accessors, AwkwardNamesAndDefaultsKeepTheirMeaning) {
  flatbuffers::FlatBufferBuilder builder;
  const flatbuffers::Offset<void> empty = builder.EndTable(builder.StartTable());
  const awkward::Spot spot(1, {{2, 3}});
  auto start = builder.StartTable();
  builder.AddStruct(awkward::Placed::VT_AT, &spot);
  const flatbuffers::Offset<void> placed = builder.EndTable(start);
  const auto places = builder.CreateVector({empty, placed});
  start = builder.StartTable();
  builder.AddElement<std::int32_t>(awkward::buffer::VT_CHOICE_TYPE, 1000, 0);
  builder.AddOffset(awkward::buffer::VT_CHOICE, empty);
  builder.AddOffset(awkward::buffer::VT_PLACES, places);
  builder.Finish(flatbuffers::Offset<void>(builder.EndTable(start)), "\"\\?/");

  auto* root = ferry::open_wire<awkward::buffer>(builder.GetBufferSpan());
  awkward::auto_* table = root->mutable_choice_as_auto_();
  ASSERT_NE(table, nullptr);
  EXPECT_EQ(table->errno_(), 4);
  EXPECT_EQ(table->e(), awkward::new__MAX);
  EXPECT_EQ(table->e(), 200);
  using std::string_literals::operator""s;
  EXPECT_EQ(table->text()->str(),
            "a\"; */ \\ ?\?/ \n\0"
            "1é"s);
  EXPECT_EQ(table->mutable_text(), nullptr);
  EXPECT_TRUE(table->empty()->empty());
  EXPECT_EQ(root->places()->LookupByKey(spot), root->places()->Get(1));
  EXPECT_EQ(root->places()->LookupByKey({1, {{2, 2}}}), nullptr);
}

}  // namespace
}  // namespace schema_test
