// A buffer from flatc's builder and its object, through the code that Ferry generates.

#include <ferry/schema.h>

#include <cstdlib>

#include "track_ferry_objects.h"

int main() {
  app::TrackT track;
  track.samples = {0.5, 1.5};
  auto arena = ferry::pack(track);
  arena.root()->id = 7;
  arena.unpack(track);

  flatbuffers::FlatBufferBuilder builder;
  builder.Finish(app::Track::Pack(builder, &track));
  const auto* read = ferry::open_wire<app::wire::Track>(builder.GetBufferSpan());
  return read->id() == 7 && read->samples()->Get(1) == 1.5 ? EXIT_SUCCESS : EXIT_FAILURE;
}
