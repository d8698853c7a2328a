#pragma once

// Descriptions, accessors, packing and verification. It needs no CUDA.

#include <ferry/describe/macros.h>
#include <ferry/flat/spare.h>
#include <ferry/format/error.h>
#include <ferry/host/arena.h>
#include <ferry/host/open.h>
#include <ferry/layout/flat.h>
