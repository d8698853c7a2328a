#pragma once

// FlatBuffers to a GPU and back: ferry::upload_wire and ferry::upload_wire_batch. A program that
// includes this links both the schema library and the CUDA one.

#include <ferry/schema.h>
#include <ferry/schema/device_wire.h>
#include <ferry/schema/device_wire_batch.h>
