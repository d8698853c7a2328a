#pragma once

#include <ferry/ferry.h>

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

// A small object with every kind of plain slot, and rules that read links, parents and the root.

namespace ferry::test {

struct Stamp {
  bool is_used = false;
  std::unique_ptr<std::uint16_t[]> colours;
};
FERRY_DESCRIBE(Stamp, is_used, (colours, ferry::array(parent.number + root.pages).or_null()));

struct Sheet {
  std::uint8_t number = 0;
  std::string text;
  std::unique_ptr<Stamp> stamp;
};
FERRY_DESCRIBE(Sheet, number, text, stamp);

enum class Sealed : bool { no, yes };

struct Wrapping {
  Sealed sealed = Sealed::yes;
  std::u16string label = u"to";
};
FERRY_DESCRIBE(Wrapping, sealed, label);

struct Tag {
  std::uint8_t size;
  short* digits;
};
FERRY_DESCRIBE(Tag, (digits, ferry::array(self.size)), size);

struct Enclosure : Wrapping {
  void* owner = nullptr;
  std::uint8_t length = 2;
  const int* photos[2] = {};
  const Tag* tag = nullptr;
  std::tuple<bool, std::vector<char>, std::pair<int, std::string>> coupon = {true, {1}, {2, "off"}};
  std::array<std::vector<short>, 2> folds = {{{1}, {2, 3}}};
  std::vector<int> replies = {0, 0};
  std::vector<int> drafts = {0};
  std::span<const bool> ticks = {};
  std::string_view greeting = "hi";
};
FERRY_DESCRIBE(Enclosure, (ferry::base<Wrapping>), (owner, ferry::skip), length,
               (photos, ferry::array(self.length)), (tag, ferry::one), coupon,
               (folds, ferry::each(ferry::compact)), (replies, ferry::out),
               (drafts, ferry::scratch), ticks, greeting);

struct Letter {
  int pages = 0;
  std::unique_ptr<float[]> widths;
  std::unique_ptr<int[]> starts;
  std::vector<Sheet> sheets;
  std::vector<std::vector<char>> notes;
  Enclosure enclosure = {};
};
FERRY_DESCRIBE(Letter, pages, (widths, ferry::array(self.starts[self.pages]).align(16)),
               (starts, ferry::array(self.pages + 1)), sheets, notes, enclosure);

inline Letter make_letter() {
  Letter letter{2, std::make_unique<float[]>(3), std::make_unique<int[]>(3), {}, {{1}, {}, {2, 3}}};
  letter.starts[2] = 3;
  letter.sheets.push_back({0, "Dear", std::make_unique<Stamp>()});
  letter.sheets.push_back(
      {1, "", std::make_unique<Stamp>(Stamp{true, std::make_unique<std::uint16_t[]>(3)})});
  static constexpr int photos[2][2] = {{1, 2}, {3, 4}};
  static constexpr bool ticks[] = {true, false};
  static short digits[] = {5, 6};
  static constexpr Tag tag{2, digits};
  letter.enclosure.photos[0] = photos[0];
  letter.enclosure.photos[1] = photos[1];
  letter.enclosure.tag = &tag;
  letter.enclosure.ticks = ticks;
  return letter;
}

}  // namespace ferry::test
