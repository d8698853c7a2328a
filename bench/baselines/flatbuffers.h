#pragma once

#include "bench/harness/meter.h"
#include "bench/workloads/bins.h"
#include "bench/workloads/nodes.h"

namespace bench {

/// Times a reused FlatBuffers builder that writes straight into pinned memory, and the copy.
void time_flatbuffers_upload(meter& meter, bins_workload& data);

/// Times FlatBuffers' verifier on the workload.
void time_flatbuffers_verifier(meter& meter, bins_workload& data);
void time_flatbuffers_verifier(meter& meter, tree_workload& data);

}  // namespace bench
