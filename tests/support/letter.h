#pragma once

#include <ferry/ferry.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

// A small object whose slots are all plain, with rules that read links, parents and the root.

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

struct Letter {
  int pages = 0;
  std::unique_ptr<float[]> widths;
  std::unique_ptr<int[]> starts;
  std::vector<Sheet> sheets;
  std::vector<std::vector<char>> notes;
};
FERRY_DESCRIBE(Letter, pages, (widths, ferry::array(self.starts[self.pages]).align(16)),
               (starts, ferry::array(self.pages + 1)), sheets, notes);

inline Letter make_letter() {
  Letter letter{2, std::make_unique<float[]>(3), std::make_unique<int[]>(3), {}, {{1}, {}, {2, 3}}};
  letter.starts[2] = 3;
  letter.sheets.push_back({0, "Dear", std::make_unique<Stamp>()});
  letter.sheets.push_back(
      {1, "", std::make_unique<Stamp>(Stamp{true, std::make_unique<std::uint16_t[]>(3)})});
  return letter;
}

}  // namespace ferry::test
