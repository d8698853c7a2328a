// A buffer from flatc's builder, read through the accessors that Ferry generates.

#include <ferry/schema.h>

#include <cstdlib>
#include <vector>

#include "track_ferry.h"
#include "track_generated.h"

int main() {
  const std::vector<float> samples = {0.5, 1.5};
  flatbuffers::FlatBufferBuilder builder;
  builder.Finish(app::CreateTrackDirect(builder, 7, &samples));
  const auto buffer = builder.Release();

  const auto* track = ferry::open_wire<app::wire::Track>(buffer);
  return track->id() == 7 && track->samples()->Get(1) == samples[1] ? EXIT_SUCCESS : EXIT_FAILURE;
}
