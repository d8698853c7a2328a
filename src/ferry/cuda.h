#pragma once

// Transfers to and from GPUs. It needs the CUDA runtime's headers, but not nvcc.

#include <ferry/cuda/batch.h>
#include <ferry/cuda/buffer.h>
#include <ferry/cuda/device.h>
#include <ferry/cuda/pipeline.h>
#include <ferry/cuda/upload.h>
#include <ferry/ferry.h>
#include <ferry/flat/block_append.h>
