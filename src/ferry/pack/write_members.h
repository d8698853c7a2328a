#pragma once

#include <ferry/base/copy.h>
#include <ferry/layout/layout.h>

namespace ferry::detail {

// `each_row(visit)` calls `visit(to, from)` with where each element goes and where the host has it.

/// Zeroes the padding of some elements, and their members that are not sent.
template <class EachRow>
FERRY_INLINE void write_blanks(const layout& type, geometry in, EachRow each_row) {
  for (const run& blank : type.blanks[in]) {
    with_size(blank.size, [&, at = blank.offset[in]](auto size) FERRY_INLINE_LAMBDA {
      each_row([&](std::byte* to, const std::byte*)
                   FERRY_INLINE_LAMBDA { zero_bytes(to + at, size); });
    });
  }
}

/// Copies their plain members.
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
