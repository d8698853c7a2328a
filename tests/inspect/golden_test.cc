// Every release reads the files of format version 1. If a change breaks this test, it is a change
// of format: do not write version_1.ferry again.

#include <ferry/file.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <sstream>

#include "tests/inspect/sample.h"
#include "tools/ferry/inspect.h"

namespace sample {
namespace {

constexpr const char* golden = "tests/inspect/version_1.ferry";

TEST(Golden, ReadsInPlace) {
  const auto loaded = ferry::load<Sample, Limits>(golden);
  const auto packed = pack(Specimen());
  EXPECT_EQ(loaded.root()->points[1].xyz[1], -5);
  EXPECT_EQ(loaded.root()->list->next->previous->value, 10);
  EXPECT_EQ(read_all(*loaded.root(), 3), read_all(*packed.root(), 3));
}

TEST(Golden, UnpacksIntoFreshContainers) {
  Specimen fresh;
  fresh.coordinates = {};
  fresh.root = {};
  fresh.root.size = 2;
  fresh.root.points = fresh.points.data();
  fresh.root.note = fresh.note.c_str();
  ferry::load<Sample, Limits>(golden).unpack(fresh.root, options.context);

  const auto unpacked = pack(fresh);
  const auto packed = pack(Specimen());
  EXPECT_EQ(fresh.root.cursor, &fresh.points[1]);
  EXPECT_EQ(fresh.root.first_owner, fresh.root.second_owner);
  EXPECT_TRUE(std::ranges::equal(unpacked.bytes(), packed.bytes()));
}

TEST(Golden, ShowsItsValues) {
  std::ostringstream out;
  ferry::tool::inspect(ferry::detail::mapping(golden).bytes(), {.member = ".", .json = true}, out);
  EXPECT_EQ(
      out.str(),
      R"({"size":2,"points":[{"xyz":[1,2,3]},{"xyz":[0.1,-5,6e+20]}],"cursor":{"$index":1},)"
      R"("note":"a \"note\"","window":[2,3],"title":"Fähre\n","flags":[true,false,true],)"
      R"("bins":[7,8],"index":[{"first":"even","second":[2,4]},{"first":"none","second":[]}],)"
      R"("history":[-1,1152921504606846976],"colours":[null,{"0":255,"1":128,"2":0}],)"
      R"("cells":[{"$type":"i32","$value":42},{"$type":"string","$value":"text"}],)"
      R"("pair":{"0":65,"1":2.5},"first_owner":{"Shape":{"id":1},"text":"shared"},)"
      R"("second_owner":{"$ref":"first_owner"},)"
      R"("shape":{"$type":"Circle","$value":{"Shape":{"id":2},"radius":0.5}},)"
      R"("list":{"value":10,"next":{"value":20,"next":null,"previous":{"$ref":"list"}},)"
      R"("previous":null},"cache":null})"
      "\n");
}

}  // namespace
}  // namespace sample
