// A glance at a small arena accepts nothing that a walk refuses.

#include <ferry/ferry.h>
#include <ferry/verify/glance.h>
#include <ferry/walk/reader.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "tests/support/brief.h"
#include "tests/support/errors.h"
#include "tests/support/letter.h"

namespace ferry::test {
namespace {

template <class Context = void, class T>
bool passes_a_glance(const arena<T>& packed) {
  return detail::is_sound_at_a_glance<T, Context>(
      detail::check_header(packed.bytes(), detail::root_type_of<T, Context>(), {}));
}

TEST(Glance, ServesForEveryKindOfPlainSlot) {
  EXPECT_TRUE(passes_a_glance(pack(make_letter())));
  EXPECT_TRUE(passes_a_glance(pack(std::vector<std::vector<int>>(1000, {1, 2}))));
}

struct Limits {
  int width;
  bool is_strict;
};

struct Row {
  int* cells;
};
FERRY_DESCRIBE(Row, (cells, ferry::array(context.width)));

TEST(Glance, ReadsTheContextAndOpenStillChecksItAndTheSpareRegion) {
  int cells[] = {1, 2, 3};
  auto packed = pack(Row{cells}, options{.context = Limits{3, true}, .spare = 64});
  const auto open_row = [&] { open<Row, Limits>(packed.bytes()); };
  std::byte& context = packed.bytes()[sizeof(detail::header)];
  EXPECT_TRUE(passes_a_glance<Limits>(packed));

  scribble(context, std::uint8_t{2}, offsetof(Limits, is_strict));
  EXPECT_FERRY_ERROR(open_row(), "arena", "its context is damaged");
  scribble(context, Limits{1000, true});
  EXPECT_FERRY_ERROR(open_row(), "Row.cells", "out of the arena");

  auto numbers = pack(std::vector{1, 2}, options{.spare = 64});
  scribble(numbers.bytes()[offsetof(detail::header, spare)], std::uint64_t{8});
  EXPECT_FERRY_ERROR(open<std::vector<int>>(numbers.bytes()), "arena", "spare region lies outside");
}

TEST(Glance, DoubtsALinkThatWrapsRound) {
  auto packed = pack(std::vector<std::vector<int>>(3, {1, 2}));
  auto& middle = (*packed.root())[1];
  for (std::uintptr_t target = -16; target != 16; target += 4) {
    scribble(middle, target - reinterpret_cast<std::uintptr_t>(&middle));
    EXPECT_FALSE(passes_a_glance(packed)) << target;
  }
}

TEST(Glance, IsAsStrictAsAWalk) { EXPECT_GT(count_refusals_by_open(make_letter), 150); }

TEST(Glance, SeesEveryLinkThatLeadsIntoAnotherBlock) {
  auto packed = pack(make_letter());
  const detail::root_type& type = detail::root_type_of<Letter, void>();
  const std::span<std::byte> bytes = packed.bytes();
  int accepted = 0;
  for (std::size_t at = sizeof(detail::header); at + 8 <= bytes.size(); at += 8) {
    const auto old = detail::load<std::uint64_t>(&bytes[at]);
    for (std::size_t target = 0; target <= bytes.size(); target += 4) {
      scribble(bytes[at], target - at);
      if (!passes_a_glance(packed)) continue;
      ++accepted;
      detail::table records;
      EXPECT_NO_THROW(detail::verify(bytes, type, {}, records)) << at << " to " << target;
    }
    scribble(bytes[at], old);
  }
  EXPECT_GT(accepted, 100);
}

struct Link {
  Link* next;
};
FERRY_DESCRIBE(Link, (next, ferry::one));

TEST(Glance, LeavesCyclesAndLongChainsToTheWalk) {
  std::vector<Link> links(40);
  for (std::size_t i = 1; i != links.size(); ++i) links[i - 1].next = &links[i];
  EXPECT_TRUE(passes_a_glance(pack(links[36])));
  const auto chain = pack(links[0]);
  links[39].next = &links[37];
  const auto cycle = pack(links[37]);
  for (const auto* packed : {&chain, &cycle}) {
    EXPECT_FALSE(passes_a_glance(*packed));
    EXPECT_NO_THROW(open<Link>(packed->bytes()));
  }
}

TEST(Glance, LeavesTheNameOfAFaultyMemberToTheWalk) {
  auto packed = pack(make_letter());
  scribble(packed.root()->starts, std::int64_t{1} << 40);
  EXPECT_FERRY_ERROR(open<Letter>(packed.bytes()), "Letter.starts", "out of the arena");
}

}  // namespace
}  // namespace ferry::test
