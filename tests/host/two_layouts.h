#pragma once

#include <ferry/ferry.h>

#include <vector>

// Types that two source files see differently, as a .cc and a .cu file may.

namespace two_layouts {

struct Aligned {
#ifdef OTHER_FILE
  alignas(16)
#endif
      float x;
};

struct Reordered {
#ifdef OTHER_FILE
  int a, b;
#else
  int b, a;
#endif
};

struct Retyped {
#ifdef OTHER_FILE
  float x;
#else
  int x;
#endif
};

struct Same {
  std::vector<int> values;
};

FERRY_DESCRIBE(Aligned, x);
FERRY_DESCRIBE(Reordered, a, b);
FERRY_DESCRIBE(Same, values);

/// Names the flat types, as a file of kernels does.
int kernel(ferry::flat<Aligned>*, ferry::flat<Reordered>*, ferry::flat<Retyped>*,
           ferry::flat<Same>* same);

}  // namespace two_layouts
