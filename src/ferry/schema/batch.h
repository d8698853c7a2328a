#pragma once

#include <ferry/schema/offset.h>
#include <ferry/schema/vector.h>

#include <cstdint>

namespace ferry {

/// The roots of several FlatBuffers, as a kernel sees them: `size()`, `[]` and iterators.
template <class Root>
using wire_batch = wire_vector64<wire_offset<Root, std::uint64_t>>;

}  // namespace ferry
