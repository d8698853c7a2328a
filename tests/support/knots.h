#pragma once

#include <ferry/ferry.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

namespace ferry::test {

/// A node, with padding and a bool.
struct Knot {
  std::int32_t value;
  Knot* next[3];
  bool is_red;
};
FERRY_DESCRIBE(Knot, value, (next, ferry::one), is_red);

struct Net {
  std::vector<Knot*> starts;
  std::vector<std::vector<char>> notes;
};
FERRY_DESCRIBE(Net, (starts, ferry::one), notes);

/// Random trees in a pool that is not part of the net.
class knots {
 public:
  /// Each knot hangs from one of the `reach` before it, so a small reach makes a deep tree.
  knots(std::size_t count, std::size_t trees, std::size_t reach) : pool_(count), random_(count) {
    for (Knot& knot : pool_) all.push_back(&knot);
    std::ranges::shuffle(all, random_);
    net.starts.assign(all.begin(), all.begin() + static_cast<std::ptrdiff_t>(trees));
    for (std::size_t i = 0; i != count; ++i) {
      all[i]->value = static_cast<std::int32_t>(i);
      all[i]->is_red = i % 3 == 0;
      for (bool hangs = i < trees; !hangs;) {
        Knot*& slot = all[i - 1 - random_() % std::min(reach, i)]->next[random_() % 3];
        hangs = slot == nullptr;
        if (hangs) slot = all[i];
      }
    }
  }

  /// Points about half of the free slots at any knot, which makes cycles too.
  void tangle() {
    for (Knot* const knot : all) {
      for (Knot*& slot : knot->next) {
        if (slot == nullptr && random_() % 2 == 0) slot = all[random_() % all.size()];
      }
    }
    net.starts.push_back(all.back());
    net.starts.push_back(all.back());
  }

  Net net;
  std::vector<Knot*> all;  ///< By value.

 private:
  std::vector<Knot> pool_;
  std::mt19937 random_;
};

}  // namespace ferry::test
