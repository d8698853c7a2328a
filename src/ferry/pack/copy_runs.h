#pragma once

#include <ferry/base/copy.h>
#include <ferry/layout/layout.h>

namespace ferry::detail {

/// Copies the plain members of some elements that travel any of the `wanted` ways, from one
/// geometry to another. `each_row(visit)` calls `visit(to, from)` with the two places of each
/// element.
template <class EachRow>
FERRY_INLINE void copy_runs(const layout& type, direction wanted, geometry target, geometry source,
                            EachRow each_row) {
  for (const run& bytes : type.runs) {
    if ((bytes.travels & wanted) == 0) continue;
    with_size(bytes.size, [&, to_at = bytes.offset[target],
                           from_at = bytes.offset[source]](auto size) FERRY_INLINE_LAMBDA {
      each_row([&](std::byte* to, const std::byte* from)
                   FERRY_INLINE_LAMBDA { copy_bytes(to + to_at, from + from_at, size); });
    });
  }
}

/// Zeroes what neither those nor links cover, in the same way. It ignores `from`.
template <class EachRow>
FERRY_INLINE void write_blanks(const layout& type, geometry in, EachRow each_row) {
  for (const run& blank : type.blanks[in]) {
    with_size(blank.size, [&, at = blank.offset[in]](auto size) FERRY_INLINE_LAMBDA {
      each_row([&](std::byte* to, const std::byte*)
                   FERRY_INLINE_LAMBDA { zero_bytes(to + at, size); });
    });
  }
}

}  // namespace ferry::detail
