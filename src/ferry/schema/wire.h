#pragma once

// What generated wire accessors are made of. It needs neither CUDA nor FlatBuffers' headers.

#include <ferry/schema/array.h>
#include <ferry/schema/batch.h>
#include <ferry/schema/layout.h>
#include <ferry/schema/offset.h>
#include <ferry/schema/optional.h>
#include <ferry/schema/table.h>
#include <ferry/schema/text.h>
#include <ferry/schema/vector.h>
