#pragma once

#include <ferry/ferry.h>

#include "bench/workloads/bins.h"
#include "bench/workloads/nodes.h"

namespace bench {

FERRY_DESCRIBE(Bin, (items, ferry::array(self.count)), count);
FERRY_DESCRIBE(Table, size, (bins, ferry::array(self.size)));
FERRY_DESCRIBE(Node, key, (left, ferry::one), (right, ferry::one));
FERRY_DESCRIBE(SharedNode, key, left, right);

}  // namespace bench
