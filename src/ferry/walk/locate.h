#pragma once

#include <ferry/layout/layout.h>
#include <ferry/walk/table.h>

#include <cstdint>
#include <optional>

// Translates a pointer into the middle of an array or object, by element and by member.

namespace ferry::detail {

/// `count` objects of one type, side by side.
struct array_of {
  const layout* type;
  std::uint64_t count;
};

/// Where `inner` starts in `outer`, in both geometries, if it starts at `offset` in geometry `in`
/// and objects of its type are there.
std::optional<measure> locate(array_of outer, array_of inner, geometry in, std::uint64_t offset);

struct location {
  std::uint32_t record;
  measure offset;
};

/// The same in a record's block, or in whatever lies inside its slots: the value of an optional,
/// the text of a short string.
std::optional<location> locate(const table& records, std::uint32_t outer, array_of inner,
                               const std::byte* address);

/// The elements of a record's block that take up memory on its table's side.
inline array_of memory_of(const block& record, const side& from) {
  const site& how = record.site();
  const bool has_spare = from.what != side::host || how.storage <= storage::unique;
  return {how.target, record.count + (has_spare ? record.spare : 0) + (how.terminated ? 1 : 0)};
}

}  // namespace ferry::detail
