#pragma once

// Arenas on disk. It needs xxHash, and no CUDA.

#include <ferry/ferry.h>
#include <ferry/file/load.h>
#include <ferry/file/save.h>
