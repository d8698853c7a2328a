#pragma once

#include <ferry/ferry.h>

#include "bench/workloads/bins.h"
#include "bench/workloads/nodes.h"
#include "bench/workloads/pointers.h"

namespace bench {

FERRY_DESCRIBE(Bin, (items, ferry::array(self.count)), count);
FERRY_DESCRIBE(Table, size, (bins, ferry::array(self.size)));
FERRY_DESCRIBE(Node, key, (left, ferry::one), (right, ferry::one));
FERRY_DESCRIBE(SharedNode, key, left, right);
FERRY_DESCRIBE(Edge, ((next, twin), ferry::one), weight);
FERRY_DESCRIBE(Vertex, weight, (out, ferry::one));
FERRY_DESCRIBE(Thing, place, (material, ferry::one));
FERRY_DESCRIBE(Bucket, items, (next, ferry::one));

}  // namespace bench
