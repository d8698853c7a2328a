#include "tests/schema/conformance/cases.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "flatc_types.h"
#include "readers.h"
#include "samples.h"

namespace conformance {
namespace {

void compare(const sample& one, const ferry_reader& read) {
  alignas(64) static std::array<std::byte, 1 << 16> buffer;
  ASSERT_LE(one.bytes.size(), buffer.size());
  std::memcpy(buffer.data(), one.bytes.data(), one.bytes.size());

  constexpr std::size_t capacity = 1 << 16;
  static std::vector<reading> storage(2 * capacity);
  trace expected{storage.data(), capacity};
  trace actual{storage.data() + capacity, capacity};
  read_root<flatc_types>(one.root, flatbuffers::GetRoot<void>(buffer.data()), expected);
  ASSERT_GT(expected.count, 0U);
  ASSERT_LE(expected.count, capacity);
  ASSERT_NO_THROW(read(one.root, {buffer.data(), one.bytes.size()}, actual));

  for (std::size_t i = 0; i < std::min(expected.count, actual.count); ++i) {
    const char* field = field_names[expected.readings[i].field];
    ASSERT_EQ(actual.readings[i].field, expected.readings[i].field) << field;
    ASSERT_EQ(actual.readings[i].bits, expected.readings[i].bits) << field;
  }
  ASSERT_EQ(actual.count, expected.count);
}

}  // namespace

void expect_same_as_flatc(bool upstream, const ferry_reader& read) {
  int compared = 0;
  for (const sample& one : samples) {
    if (one.upstream != upstream) continue;
    SCOPED_TRACE(one.name);
    compare(one, read);
    ++compared;
  }
  if (compared == 0 && upstream) {
    GTEST_SKIP()
        << "FlatBuffers' test schemas were not in ../shared/data/flatbuffers at build time";
  }
  EXPECT_GT(compared, 0);
  testing::Test::RecordProperty("samples", compared);
}

}  // namespace conformance
