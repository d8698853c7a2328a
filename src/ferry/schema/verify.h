#pragma once

#include <ferry/schema/layout.h>
#include <ferry/schema/options.h>

#include <cstddef>
#include <span>
#include <string>

namespace ferry::detail {

/// Where a buffer comes from, which decides what a fault in it means.
enum class wire_origin : bool { writer, kernels };

/// Checks what precedes the tables: the least size, the size prefix and the file identifier.
/// Returns the buffer with its prefix, but without any bytes beyond the prefixed size.
/// `label` begins the path in a `ferry::error`.
std::span<const std::byte> frame_wire(std::span<const std::byte> bytes, const wire_schema& schema,
                                      const wire_options& options, const std::string& label);

/// Throws unless every accessor stays within the framed `buffer` and loads only aligned values.
/// It takes no stack for depth.
void verify_wire(std::span<const std::byte> buffer, const wire_schema& schema,
                 const wire_options& options, const std::string& label, wire_origin origin);

}  // namespace ferry::detail
