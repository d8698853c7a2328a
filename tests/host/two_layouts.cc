#define OTHER_FILE
#include "tests/host/two_layouts.h"

namespace two_layouts {

int kernel(ferry::flat<Aligned>*, ferry::flat<Reordered>*, ferry::flat<Retyped>*,
           ferry::flat<Same>* same) {
  return same->values[0];
}

}  // namespace two_layouts
