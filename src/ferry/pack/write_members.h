#pragma once

#include <ferry/base/copy.h>
#include <ferry/layout/layout.h>

namespace ferry::detail {

/// Copies the plain members of some elements. `each_row(visit)` calls `visit(to, from)` with where
/// each goes and where the host has it.
template <class EachRow>
FERRY_INLINE void write_runs(const layout& type, geometry in, EachRow each_row) {
  for (const run& bytes : type.runs) {
    if ((bytes.travels & sends) == 0) continue;
    with_size(bytes.size, [&, at = bytes.offset[in],
                           host_at = bytes.offset[host_geometry]](auto size) FERRY_INLINE_LAMBDA {
      each_row([&](std::byte* to, const std::byte* from)
                   FERRY_INLINE_LAMBDA { copy_bytes(to + at, from + host_at, size); });
    });
  }
}

}  // namespace ferry::detail
