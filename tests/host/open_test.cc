// What `ferry::open` checks.

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "tests/support/bytes.h"
#include "tests/support/errors.h"

namespace {

using ferry::flat;
using ferry::detail::header;
using ferry::test::packed_bytes;
using ferry::test::scribble;

struct Node {
  int size = 0;
  int* values = nullptr;
  Node* next = nullptr;
  const char* text = nullptr;
  std::string name;
  std::optional<bool> flag;
  std::map<int, std::variant<float, std::unique_ptr<Node>>> children;
};
FERRY_DESCRIBE(Node, size, (values, ferry::array(self.size)), (next, ferry::one),
               (text, ferry::c_string), name, flag, children);

class Open : public testing::Test {
 protected:
  void open() { ferry::open<Node>(arena.bytes()); }
  header& head() { return *reinterpret_cast<header*>(arena.bytes().data()); }

  int values[2] = {1, 2};
  ferry::arena<Node> arena = ferry::pack(Node{2, values, nullptr, "text", "name", true, {}});
  flat<Node>& root = *arena.root();
};

TEST_F(Open, BorrowsTheBytesAndKeepsTheirConstness) {
  EXPECT_EQ(ferry::open<Node>(arena.bytes()).root(), &root);
  static_assert(std::is_same_v<decltype(ferry::open<Node>(std::as_const(arena).bytes()).root()),
                               const flat<Node>*>);
  auto longer = ferry::test::copy_of(arena);
  longer.resize(longer.size() + 100);
  EXPECT_EQ(ferry::open<Node>(longer).bytes().size(), arena.bytes().size());
}

// A stored arena must open under every compiler and in every later release.
TEST_F(Open, FingerprintIsPinned) { EXPECT_EQ(head().fingerprint, 0x54bb8e9df80213e7U); }

namespace renamed {
struct Pair {
  int* first;
};
FERRY_DESCRIBE(Pair, (first, ferry::one));
}  // namespace renamed
namespace retyped {
struct Pair {
  float* value;
};
FERRY_DESCRIBE(Pair, (value, ferry::one));
}  // namespace retyped
namespace reruled {
struct Pair {
  int* value;
};
FERRY_DESCRIBE(Pair, (value, ferry::array(1)));
}  // namespace reruled
struct Pair {
  int* value;
};
FERRY_DESCRIBE(Pair, (value, ferry::one));

TEST_F(Open, FingerprintCoversNamesTypesAndRules) {
  const auto bytes = packed_bytes(Pair{values});
  EXPECT_FERRY_ERROR(ferry::open<renamed::Pair>(bytes), "another type");
  EXPECT_FERRY_ERROR(ferry::open<retyped::Pair>(bytes), "another type");
  EXPECT_FERRY_ERROR(ferry::open<reruled::Pair>(bytes), "another type");
  EXPECT_FERRY_ERROR((ferry::open<Pair, int>(bytes)), "another context");
}

TEST_F(Open, RefusesOtherVersionsAndOtherData) {
  head().version = 2;
  EXPECT_FERRY_ERROR(open(), "version 2");
  head().magic[0] = 'x';
  EXPECT_FERRY_ERROR(open(), "do not start with FERRY");
}

TEST_F(Open, RefusesMisalignedBytes) {
  auto shifted = ferry::test::copy_of(arena);
  shifted.insert(shifted.begin(), std::byte{});
  EXPECT_FERRY_ERROR(ferry::open<Node>(std::span(shifted).subspan(1)), "not aligned to 16 bytes");
}

TEST_F(Open, RefusesMisalignedLinks) {
  scribble(root.values,
           reinterpret_cast<char*>(&root.size) + 1 - reinterpret_cast<char*>(&root.values));
  EXPECT_FERRY_ERROR(open(), "Node.values", "not aligned");
}

TEST_F(Open, RefusesAnAbsurdCount) {
  root.size = 1 << 30;
  EXPECT_FERRY_ERROR(open(), "Node.values", "out of the arena");
}

TEST_F(Open, RefusesBadTagsAndBools) {
  scribble(*root.flag, char{2});
  EXPECT_FERRY_ERROR(open(), "Node.flag", "neither 0 nor 1");
  scribble(root.flag, char{2});
  EXPECT_FERRY_ERROR(open(), "Node.flag", "none of its alternatives");
}

TEST_F(Open, RefusesTextWithoutATerminator) {
  *root.name.end() = '!';
  EXPECT_FERRY_ERROR(open(), "Node.name", "no terminator");
  root.text = reinterpret_cast<char*>(&(arena.bytes().back() = std::byte{'!'}));
  EXPECT_FERRY_ERROR(open(), "Node.text", "no terminator");
}

TEST_F(Open, RefusesNumbersThatOverlapALink) {
  root.values = reinterpret_cast<int*>(&root.next);
  EXPECT_FERRY_ERROR(open(), "Node.values", "overlaps");
}

TEST_F(Open, RefusesStructsThatOverlapOutOfStep) {
  using Pairs = std::pair<std::vector<std::span<int>>, std::vector<std::span<int>>>;
  auto pairs = ferry::pack(Pairs{{{}, {}}, {{}}});
  auto& [first, second] = *pairs.root();
  scribble(first[0], std::int64_t{0});
  scribble(first[1], std::int64_t{0});
  second.assign(reinterpret_cast<ferry::flat_span<int>*>(reinterpret_cast<char*>(first.data()) + 8),
                1);
  EXPECT_FERRY_ERROR(ferry::open<Pairs>(pairs.bytes()), "overlaps");
}

TEST_F(Open, UnpackDoesNotPassOverConstValuesThatDiffer) {
  int storage[2] = {};
  Node other{2, storage, nullptr, "else", {}, {}, {}};
  const auto view = ferry::open<Node>(arena.bytes());
  EXPECT_FERRY_ERROR(view.unpack(other), "Node.text", "const");
  other.text = "text";
  view.unpack(other);
  EXPECT_EQ(storage[1], 2);
}

struct Handle {
  void* device;
};
FERRY_DESCRIBE(Handle, (device, ferry::opaque));

TEST_F(Open, RefusesOpaqueAddressesUnlessAsked) {
  const auto bytes = packed_bytes(std::vector<Handle>{{this}});
  EXPECT_FERRY_ERROR(ferry::open<std::vector<Handle>>(bytes), "trust_opaque");
  EXPECT_EQ(ferry::open<std::vector<Handle>>(bytes, {.trust_opaque = true}).root()->front().device,
            this);
}

// Done the quadratic way, the next three would take minutes.

using Suffixes = std::pair<std::vector<Pair>, std::vector<std::span<Pair>>>;

ferry::arena<Suffixes> all_suffixes(std::size_t count) {
  auto arena = ferry::pack(Suffixes{count, count});
  auto& [pairs, suffixes] = *arena.root();
  for (std::size_t i = 0; i != count; ++i) suffixes[i].assign(&pairs[i], count - i);
  return arena;
}

TEST_F(Open, ChecksAnArrayOnceForAllItsSlices) {
  const auto arena = all_suffixes(100'000);
  Suffixes fresh;
  for (int round = 0; round != 2; ++round) {
    ferry::open<Suffixes>(arena.bytes()).unpack(fresh);
    EXPECT_EQ(fresh.second[777].data(), &fresh.first[777]);
  }
}

TEST_F(Open, GivesUpOnOverlapThatWouldTakeQuadraticTime) {
  auto hostile = all_suffixes(100'000);
  hostile.root()->first.clear();
  EXPECT_FERRY_ERROR(ferry::open<Suffixes>(hostile.bytes()), "linear time");
}

struct Suffix {
  const char16_t* text;
};
FERRY_DESCRIBE(Suffix, (text, ferry::c_string));

TEST_F(Open, MeasuresALongTextOnce) {
  constexpr std::size_t count = 10'000;
  using Texts = std::pair<std::u16string, std::vector<Suffix>>;
  auto hostile = ferry::pack(Texts{std::u16string(1000 * count, u'a'), count});
  auto& [text, suffixes] = *hostile.root();
  text[text.size() / 2 + 1] = 0;
  for (std::size_t i = 0; i != count; ++i) suffixes[i].text = &text[i * 7919 % count * 1000];
  Texts fresh;
  ferry::open<Texts>(hostile.bytes()).unpack(fresh);
  EXPECT_EQ(fresh.second[1].text, &fresh.first[7'919'000]);
}

}  // namespace
