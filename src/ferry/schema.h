#pragma once

// FlatBuffers on the host: the accessors' parts, and ferry::open_wire. It needs no CUDA.
// To send buffers to a GPU, include <ferry/schema/cuda.h>.

#include <ferry/schema/open.h>
#include <ferry/schema/wire.h>
