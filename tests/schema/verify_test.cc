#include <ferry/schema.h>
#include <gmock/gmock.h>

#include <array>
#include <cstring>
#include <vector>

#include "features_ferry.h"
#include "tests/schema/buffers.h"

namespace schema_test {
namespace {

namespace wire = demo::wire;
using testing::HasSubstr;
using testing::StartsWith;

template <class Bytes>
std::string open_error(const Bytes& bytes, const ferry::wire_options& options = {}) {
  return error_of([&] { ferry::open_wire<wire::Everything>(bytes, options); });
}

/// Overwrites the four bytes at `at`.
void damage(const void* at, std::uint32_t value) {
  std::memcpy(const_cast<void*>(at), &value, sizeof value);
}

/// A root with a title, and whatever `add` adds.
template <class Add>
flatbuffers::Offset<demo::Everything> table(flatbuffers::FlatBufferBuilder& builder, Add add) {
  const auto title = builder.CreateSharedString("t");
  demo::EverythingBuilder fields(builder);
  fields.add_title(title);
  add(fields);
  return fields.Finish();
}

template <class Add>
flatbuffers::DetachedBuffer finish(flatbuffers::FlatBufferBuilder& builder, Add add) {
  demo::FinishEverythingBuffer(builder, table(builder, add));
  return builder.Release();
}

TEST(Verify, NamesTheDamagedMember) {
  auto buffer = build(everything());
  damage(wire::GetEverything(buffer.data())->items()->Get(1)->name(), 1 << 20);
  EXPECT_THAT(open_error(buffer), StartsWith("Everything.items[1].name: the string is"));
  EXPECT_EQ(open_error(buffer, {.verify = false}), "no error");

  buffer = build(everything());
  damage(wire::GetEverything(buffer.data())->doubles(), 1 << 29);
  EXPECT_THAT(open_error(buffer), StartsWith("Everything.doubles: the vector is"));

  buffer = build(everything());
  damage(wire::GetEverything(buffer.data())->shapes_type(), 1);
  EXPECT_THAT(open_error(buffer), StartsWith("Everything.shapes: the vector of unions and its"));

  buffer = build(everything());
  damage(wire::GetEverything(buffer.data())->shapes()->data(), 1 << 20);
  EXPECT_THAT(open_error(buffer), StartsWith("Everything.shapes[0]: an offset is"));

  auto nesting = everything();
  nesting.nested.assign(16, 0xFF);
  EXPECT_THAT(open_error(build(nesting)), StartsWith("Everything.nested: an offset is"));
}

TEST(Verify, RequiresRequiredFields) {
  flatbuffers::FlatBufferBuilder builder;
  builder.Finish(demo::CreateEmpty(builder), "EVRY");
  EXPECT_THAT(open_error(builder.Release()),
              StartsWith("Everything.title: a required field is missing"));
}

TEST(Verify, ChecksSizePrefixAndIdentifier) {
  constexpr ferry::wire_options prefixed{.prefix = ferry::size_prefix::bits32};
  auto buffer = build(everything(), {.size_prefixed = true});
  EXPECT_EQ(ferry::open_wire<wire::Everything>(buffer, prefixed)->title()->str(), "all");
  EXPECT_THAT(open_error(buffer), HasSubstr("wire_options::prefix"));
  EXPECT_THAT(open_error(std::span(buffer.data(), 100), prefixed), HasSubstr("only 96 bytes"));
  EXPECT_THAT(open_error(std::string()), HasSubstr("0 bytes are too few"));
  EXPECT_THAT(open_error(std::string("ab"), prefixed), HasSubstr("2 bytes are too few"));

  buffer = build(everything());
  std::memcpy(buffer.data() + 4, "AB\n\xFF", 4);  // NOLINT(*-not-null-terminated-result)
  EXPECT_THAT(open_error(buffer), HasSubstr(R"(identifier is "AB??", not "EVRY")"));
  EXPECT_EQ(open_error(buffer, {.check_identifier = false}), "no error");
}

TEST(Verify, RejectsMisalignedElementsThatFlatcAccepts) {
  flatbuffers::FlatBufferBuilder builder;
  builder.PushElement<std::uint64_t>(0);
  const auto words = builder.CreateVector<std::uint32_t>({0, 0, 0});
  const auto buffer = finish(builder, [&](auto& fields) { fields.add_doubles(words.o); });
  damage(wire::GetEverything(buffer.data())->doubles(), 1);
  EXPECT_TRUE(flatc_accepts(buffer));
  EXPECT_THAT(open_error(buffer), StartsWith("Everything.doubles: the data is not aligned to 8"));
}

TEST(Verify, NeedsOnlyTheAlignmentOfTheHeap) {
  const auto buffer = build(everything());
  alignas(32) std::array<std::uint8_t, 2048> memory{};
  const auto moved_by = [&](std::size_t distance) {
    std::memcpy(&memory[distance], buffer.data(), buffer.size());
    return std::span(&memory[distance], buffer.size());
  };
  EXPECT_EQ(ferry::open_wire<wire::Everything>(moved_by(16))->pose()->weight(), 2.5);
  EXPECT_THAT(open_error(moved_by(8)),
              StartsWith("Everything.pose: the data is not aligned to 16"));
  EXPECT_THAT(open_error(moved_by(1)), HasSubstr("at an aligned address"));
}

TEST(Verify, AdmitsMoreTablesThanFlatcsDefaultLimit) {
  flatbuffers::FlatBufferBuilder builder;
  const auto ranks = builder.CreateVector(std::vector(1'100'000, demo::CreateRanked(builder, 1)));
  const auto buffer = finish(builder, [&](auto& fields) { fields.add_ranks(ranks); });
  EXPECT_FALSE(flatc_accepts(buffer));
  EXPECT_EQ(open_error(buffer), "no error");
  for (const unsigned threads : {1, 3}) {
    EXPECT_EQ(open_error(buffer, {.max_objects = 1'100'002, .threads = threads}), "no error");
    EXPECT_THAT(open_error(buffer, {.max_objects = 1'100'001, .threads = threads}),
                HasSubstr("max_objects"));
  }

  const auto* all = wire::GetEverything(buffer.data());
  damage(all->ranks()->data() + 1'099'999, 0);
  damage(all->ranks()->data() + 700'000, 0);
  for (const unsigned threads : {1, 3}) {
    EXPECT_THAT(open_error(buffer, {.threads = threads}),
                StartsWith("Everything.ranks[700000]: an offset"));
  }
}

TEST(Verify, AdmitsAnyDepthAndShortensItsPath) {
  flatbuffers::FlatBufferBuilder builder;
  flatbuffers::Offset<demo::Everything> next = 0;
  const auto link = [&](auto& fields) { fields.add_next(next); };
  for (int i = 0; i < 20'000; ++i) next = table(builder, link);
  const auto buffer = finish(builder, link);
  EXPECT_EQ(open_error(buffer), "no error");

  const auto* last = wire::GetEverything(buffer.data());
  while (last->next() != nullptr) last = last->next();
  damage(last, 1U << 30);
  EXPECT_THAT(open_error(buffer), HasSubstr(".next...next."));
  EXPECT_LT(open_error(buffer).size(), 300U);
}

}  // namespace
}  // namespace schema_test
