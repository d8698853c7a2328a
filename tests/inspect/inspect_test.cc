#include "tools/ferry/inspect.h"

#include <ferry/file.h>
#include <ferry/file/catalog.h>
#include <ferry/file/envelope.h>
#include <ferry/file/replacement.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <limits>
#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/inspect/sample.h"

namespace {

using ferry::detail::catalog;
using ferry::detail::type_kind;
using ferry::tool::inspect_options;
using nlohmann::json;
using testing::HasSubstr;

struct Link {
  Link* next = nullptr;
  Link* previous = nullptr;
  int value = 0;
};
FERRY_DESCRIBE(Link, (next, ferry::one), (previous, ferry::one), value);

struct Row {
  int count;
  const std::uint8_t* items;
};
FERRY_DESCRIBE(Row, count, (items, ferry::array(self.count)));

struct Token {
  int kind;
  union {
    double number;
    const char* word;
  };
  void* detail;
  char tag[4];
};
FERRY_DESCRIBE(Token, kind, (number, ferry::when(self.kind == 0)),
               (word, ferry::when(self.kind == 1, ferry::c_string)),
               (detail, ferry::one.as<void, int>(self.kind)), tag);

class Inspect : public testing::Test {
 protected:
  ~Inspect() override { std::filesystem::remove(path); }

  template <class T>
  void save(const T& object) {
    ferry::save(ferry::pack(object), path);
  }

  void save_sample() { ferry::save(sample::pack(sample::Specimen()), path); }

  /// Writes a file with a true checksum, whose root is eight zero bytes, and any types and outline.
  void forge(const catalog& types, const std::vector<std::uint8_t>& outline = {}) {
    const auto arena = ferry::pack(std::int64_t{0});
    ferry::detail::replacement file(path);
    ferry::detail::write_envelope(
        {ferry::detail::pack_catalog(types), std::as_bytes(std::span(outline)), arena.bytes()},
        [&](auto bytes) { file.write(bytes); });
    file.commit();
  }

  /// The output without its last newline, or else the error.
  std::string show(const inspect_options& options = {}) const {
    std::ostringstream out;
    try {
      ferry::tool::inspect(ferry::detail::mapping(path).bytes(), options, out);
    } catch (const ferry::error& thrown) {
      return thrown.what();
    }
    return out.str().substr(0, out.str().size() - 1);
  }

  std::string json_at(const std::string& member) const { return show({member, true}); }
  json summary() const { return json::parse(show({{}, true})); }

  std::string path = testing::TempDir() + "inspect_" + std::to_string(getpid());
};

TEST_F(Inspect, SummaryHasTypesAndASortedChart) {
  const std::vector<std::uint8_t> items(400);
  save(std::vector<Row>{{100, items.data()}, {300, &items[100]}});
  EXPECT_EQ(show(), R"(Root     vector<Row>
Arena    512 bytes, format version 1
File     )" + std::to_string(std::filesystem::file_size(path)) +
                        R"( bytes, checksum correct

Row, 16 bytes
     0  count  i32
     8  items  const u8*  ferry::array(self.count)

Bytes per member
  Row.items  416   81.2%  ########################################
  (header)    64   12.5%  ######
  (root)      16    3.1%  ##
  (padding)    8    1.6%  #
  Row.count    8    1.6%  #)");
}

TEST_F(Inspect, JsonSummaryAccountsForEveryByteOnce) {
  save_sample();
  const json all = summary();
  std::uint64_t total = 0;
  for (const json& bytes : all["bytes_per_member"]) total += bytes.get<std::uint64_t>();
  EXPECT_EQ(total, all["arena_bytes"]);
  EXPECT_EQ(all["bytes_per_member"]["Point.xyz"], 2 * (8 + 12));
  EXPECT_EQ(all["bytes_per_member"]["Sample.window"], 16) << "its floats are a point's";
  EXPECT_EQ(all["bytes_per_member"]["Sample.bins"], 16 + 4 * 2) << "with its capacity";
  EXPECT_EQ(all["types"][0]["members"][1].dump(),
            R"x({"name":"points","offset":8,"rule":"ferry::array(self.size)","type":"Point*"})x");
  EXPECT_EQ(all["context"]["dimensions"], 3);
  EXPECT_EQ(all["root"]["history"][1], std::int64_t{1} << 60);
}

struct Terse {
  std::vector<std::vector<int>> rows;
};
FERRY_DESCRIBE(Terse, (rows, ferry::each(ferry::compact)));

TEST_F(Inspect, ReadsCompactVectors) {
  save(Terse{{{1, 2}, {}, {3}}});
  EXPECT_EQ(json::parse(json_at("rows")), json::parse("[[1, 2], [], [3]]"));
  EXPECT_THAT(show(), HasSubstr("vector<compact_vector<i32>>"));
}

TEST_F(Inspect, FollowsMemberPaths) {
  save_sample();
  EXPECT_EQ(json_at("points[1].xyz[1]"), "-5");
  EXPECT_EQ(json_at("Sample.points[0].xyz"), "[1,2,3]");
  EXPECT_EQ(json_at(".index[0].second"), "[2,4]");
  EXPECT_EQ(json_at("list->next->previous->next->value"), "20");
  EXPECT_EQ(json_at("second_owner.text"), R"("shared")");
  EXPECT_EQ(json_at("second_owner"), json_at("first_owner"));
  EXPECT_EQ(json_at("shape.id"), "2");
  EXPECT_EQ(json_at("colours[1].1"), "128");
  EXPECT_EQ(json_at("context.dimensions"), "3");
}

TEST_F(Inspect, SaysWhereAPathGoesWrong) {
  save_sample();
  EXPECT_EQ(json_at("points[0].x"), "points[0]: Point has no member x; choose from xyz");
  EXPECT_THAT(json_at("points[2]"), HasSubstr("points: its size is 2, and the index is 2"));
  EXPECT_THAT(json_at("points.xyz"), HasSubstr("points: it is an array"));
  EXPECT_THAT(json_at("size[0]"), HasSubstr("size: it is u32, not an array"));
  EXPECT_THAT(json_at("list.previous.value"), HasSubstr("list.previous: it is null"));
  EXPECT_THAT(json_at("cursor.xyz"), HasSubstr("element 1 of another member"));
  EXPECT_THAT(json_at("@999"), HasSubstr("no such block"));
  for (const char* bad : {"points[", "points[-1]", "points[0]xyz", "list..value", "bins[1e30]"}) {
    EXPECT_THAT(json_at(bad), HasSubstr("not a member path")) << bad;
  }
}

TEST_F(Inspect, AbridgesWhatIsNotJson) {
  save_sample();
  EXPECT_EQ(show({.member = "points", .limit = 1}),
            "[\n  {\n    xyz: [1, ... 2 more]\n  }\n  ... 1 more\n]");
  EXPECT_EQ(show({.member = "points[0]", .depth = 1}), "{\n  xyz: [3 elements]\n}");
  save(std::string(100, 'x'));
  EXPECT_EQ(show({.member = ".", .limit = 1}), '"' + std::string(20, 'x') + "\" ... 80 more");
}

TEST_F(Inspect, KnowsWhatTheRulesOfUnionsChose) {
  int detail = 9;
  std::vector<Token> tokens = {{0, {1.5}, nullptr, "ab"}, {1, {}, &detail, "c"}};
  tokens[1].word = "if";
  save(tokens);
  EXPECT_EQ(json_at("[0]"),
            R"({"kind":0,"number":1.5,"word":null,"detail":null,"tag":"ab\u0000\u0000"})");
  EXPECT_EQ(show({.member = "[1]"}),
            "{\n  kind: 1\n  number: null\n  word: \"if\"\n  detail: {$type: \"i32\", $value: 9}\n"
            "  tag: \"c\"\n}");
}

TEST_F(Inspect, WritesValidJsonForAnyTextAndNumber) {
  save(std::tuple(std::string("\x1b[2J\\\0", 6), std::string("\xff!"), std::nanf(""),
                  -std::numeric_limits<double>::infinity(), ~std::uint64_t{0}));
  EXPECT_EQ(
      json_at("."),
      R"({"0":"\u001b[2J\\\u0000","1":[255,33],"2":"nan","3":"-inf","4":18446744073709551615})");
}

TEST_F(Inspect, LongRingTakesLinearSpaceAndNoStack) {
  constexpr int length = 50'000;
  // Every other element, so that the links are separate objects and not one array.
  std::vector<Link> links(2 * length);
  for (int i = 0; i != length; ++i) {
    links[2 * i] = {&links[2 * ((i + 1) % length)], &links[2 * ((i + length - 1) % length)], i};
  }
  save(links[0]);
  const std::string text = json_at(".");
  EXPECT_LT(text.size(), 100 * length);
  EXPECT_TRUE(json::accept(text));
  EXPECT_THAT(text, HasSubstr(R"("previous":{"$ref":"."},"value":1})"));
  for (const int value : {length / 2, length / 2 + 1}) {
    EXPECT_THAT(text, HasSubstr(R"("value":)" + std::to_string(value) + "}"));
  }
  EXPECT_EQ(summary()["bytes_per_member"]["Link.value"], 4 * length);

  // The first $id is that of the first link too deep for a path.
  const std::size_t id = text.find('@');
  EXPECT_EQ(json_at(text.substr(id, text.find('"', id) - id) + ".value"), "9");
}

TEST_F(Inspect, LinksIntoAnArrayLeadToItsElements) {
  std::vector<Link> links(3);
  links = {{&links[2], nullptr, 5}, {nullptr, &links[1], 6}, {&links[1], links.data(), 7}};
  save(links);
  EXPECT_EQ(json_at("[0].next.next.previous.value"), "6");
  EXPECT_EQ(json_at("[2].previous.value"), "5");
  EXPECT_EQ(summary()["bytes_per_member"]["Link.value"], 12);
}

TEST_F(Inspect, KnowsEveryCountOfALargeArray) {
  constexpr int size = 70'000;
  const std::vector<std::uint8_t> items(3 * size, 9);
  std::vector<Row> rows(size);
  for (int i = 0; i != size; ++i) rows[i] = {i % 3, &items[3 * i]};
  save(rows);
  EXPECT_EQ(json_at("[69998]"), R"({"count":2,"items":[9,9]})");
  EXPECT_THAT(show(), testing::ContainsRegex("Row.items +629999 "));
}

struct Ring {
  Link* first;
  std::vector<Link> links;
  Link* last;
};
FERRY_DESCRIBE(Ring, (first, ferry::one), links, (last, ferry::one));

TEST_F(Inspect, NamesTheElementThatAPointerLeadsTo) {
  Ring ring{nullptr, std::vector<Link>(100), nullptr};
  for (int i = 0; i != 100; ++i) ring.links[i] = {&ring.links[(i + 1) % 100], nullptr, i};
  save(ring.links);
  EXPECT_EQ(json_at("[7]"), R"({"next":{"$ref":"[8]"},"previous":null,"value":7})");
  EXPECT_EQ(json_at("[98].next.next.next.value"), "1");

  ring.first = &ring.links[3];
  ring.last = &ring.links[99];
  save(ring);
  const json root = summary()["root"];
  EXPECT_EQ(root["first"]["value"], 3);
  EXPECT_EQ(root["first"]["next"]["$ref"], "links[4]");
  EXPECT_EQ(root["links"][3]["next"]["$ref"], "links[4]");
  EXPECT_EQ(root["last"]["$ref"], "links[99]");
  EXPECT_EQ(summary()["bytes_per_member"]["Link.value"], 400);
}

struct Branch {
  std::span<Branch> kids;
  int value;
};
FERRY_DESCRIBE(Branch, kids, value);

TEST_F(Inspect, ShowsSlicesOfAnArrayOfStructs) {
  std::vector<Branch> all(3);
  all[0] = {std::span(all).subspan(1), 1};
  all[1].value = 2;
  all[2].value = 3;
  save(all);
  EXPECT_EQ(json_at("[0].kids[1].value"), "3");
}

TEST_F(Inspect, LargeSharedArrayIsWrittenOnce) {
  const std::vector<std::uint8_t> items(1000, 1);
  save(std::vector<Row>(1000, {1000, items.data()}));
  const json rows = summary()["root"];
  EXPECT_EQ(rows[0]["items"].size(), 1000);
  EXPECT_EQ(rows[999]["items"]["$ref"], "[0].items");
  EXPECT_EQ(json_at("[999].items[999]"), "1");
}

TEST_F(Inspect, RefusesQuadraticOutputButShowsAnyPart) {
  const std::vector<std::uint8_t> items(3000, 1);
  std::vector<Row> rows;
  for (int i = 0; i != 1000; ++i) rows.push_back({2000, &items[i]});
  save(rows);
  EXPECT_THAT(json_at("."), HasSubstr("too often to be shown in full"));
  EXPECT_EQ(json::parse(json_at("[999].items")).size(), 2000);
  EXPECT_THAT(show(), testing::ContainsRegex("Row.items +10999 "));
}

catalog one_number() { return {{{"i64", type_kind::number, false, 8, 1, {}}}, 0, {}}; }

/// Adds a type that holds the last one `copies` times, in the same place, and makes it the root.
void wrap(catalog& types, type_kind kind, std::size_t copies = 1) {
  types.types.push_back({"T", kind, false, 8, 1, {copies, {"m", "", types.root, 0}}});
  ++types.root;
}

TEST_F(Inspect, RefusesForgedTypes) {
  const auto with = [&](auto change) {
    catalog types = one_number();
    wrap(types, type_kind::structure);
    change(types.types[1]);
    forge(types);
    return json_at(".");
  };
  EXPECT_EQ(with([](auto&) {}), R"({"m":0})");
  EXPECT_THAT(with([](auto& type) { type.parts[0].type = 1; }), HasSubstr("type is missing"));
  EXPECT_THAT(with([](auto& type) { type.parts[0].offset = 1; }), HasSubstr("outside its type"));
  EXPECT_THAT(with([](auto& type) { type.size = 9; }), HasSubstr("out of the arena"));
  EXPECT_THAT(with([](auto& type) { type.name = "\x1b[2J"; }), HasSubstr("control character"));

  catalog doubling = one_number();
  for (int i = 0; i != 60; ++i) wrap(doubling, type_kind::structure, 2);
  forge(doubling);
  EXPECT_THAT(json_at("."), HasSubstr("too often to be shown in full"));

  catalog deep = one_number();
  for (int i = 0; i != 300; ++i) wrap(deep, type_kind::group);
  forge(deep);
  EXPECT_THAT(show(), HasSubstr("nest too deeply"));
}

TEST_F(Inspect, RefusesForgedOutlines) {
  catalog types = one_number();
  wrap(types, type_kind::array_pointer);
  const auto with = [&](const std::vector<std::uint8_t>& outline) {
    forge(types, outline);
    return json_at(".");
  };
  EXPECT_EQ(with({1 << 2 | 1}), "[0]");
  EXPECT_THAT(with({2 << 2 | 1}), HasSubstr("out of the arena"));
  EXPECT_THAT(with({1 << 2 | 3}), HasSubstr("repeats one that is not there"));
  EXPECT_THAT(with({}), HasSubstr("cut short"));
  EXPECT_THAT(with({0x81}), HasSubstr("cut short"));
  EXPECT_THAT(with({0, 0}), HasSubstr("too long"));

  types.types[1].kind = type_kind::pointer;
  types.types[1].parts[0].type = 1;
  EXPECT_EQ(with({0 << 2 | 3}), R"({"$ref":"."})") << "a pointer to itself";
  EXPECT_THAT(json_at("[0]"), HasSubstr("too often"));
}

}  // namespace
