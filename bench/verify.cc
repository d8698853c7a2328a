// Verifying bytes from elsewhere, beside FlatBuffers' verifier on the same logical data.

#include "bench/baselines/flatbuffers.h"
#include "bench/ferry_ways.h"

namespace bench {
namespace {

template <class Data>
void add_verifiers(const column<Data>& column) {
  column.add("verify", "FlatBuffers",
             [](meter& meter, Data& data) { time_flatbuffers_verifier(meter, data); });
  column.add("verify", "Ferry", ferry_open{});
}

const registration verify("verify", "ferry::open", [](group& group) {
  for (const bins_shape& shape : {tiny, medium, mesh, histogram}) {
    add_verifiers(group.workload(shape.name, shape));
  }
  add_verifiers(group.workload("tree", [] { return make_tree(); }));
});

}  // namespace
}  // namespace bench
