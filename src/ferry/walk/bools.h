#pragma once

#include <ferry/walk/table.h>

#include <cstddef>
#include <cstdint>

namespace ferry::detail {

/// The first of these elements with a bool that is neither 0 nor 1, or else `last`.
std::uint64_t first_bad_bool(const layout& type, geometry in, const std::byte* elements,
                             std::uint64_t first, std::uint64_t last);

/// Throws unless every bool in these elements of a record is 0 or 1. They lie at `elements`.
void check_bools(const table& records, std::uint32_t record, geometry in, const std::byte* elements,
                 std::uint64_t first, std::uint64_t last);

}  // namespace ferry::detail
