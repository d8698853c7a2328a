#include <ferry/format/error.h>
#include <ferry/walk/bools.h>

namespace ferry::detail {
namespace {

bool has_bad_bool(const layout& type, geometry in, const std::byte* elements, std::uint64_t count) {
  const std::uint64_t size = type.size[in];
  std::uint8_t bits = 0;
  const auto add = [&](const std::byte* start, std::uint64_t bytes) FERRY_INLINE_LAMBDA {
#ifndef __clang__  // It needs no hint, and warns where it cannot follow one.
#pragma omp simd reduction(| : bits)
#endif
    for (std::uint64_t i = 0; i < bytes; ++i) bits |= std::to_integer<std::uint8_t>(start[i]);
  };
  for (const run& bools : type.bools) {
    const std::byte* const start = elements + bools.offset[in];
    if (bools.size == size) {
      add(start, count * size);
    } else if (bools.size == 1) {
      for (std::uint64_t i = 0; i != count; ++i)
        bits |= std::to_integer<std::uint8_t>(start[i * size]);
    } else {
      for (std::uint64_t i = 0; i != count; ++i) add(start + i * size, bools.size);
    }
  }
  return bits > 1;
}

}  // namespace

std::uint64_t first_bad_bool(const layout& type, geometry in, const std::byte* elements,
                             std::uint64_t first, std::uint64_t last) {
  if (type.bools.empty() || !has_bad_bool(type, in, elements + first * type.size[in], last - first))
    return last;
  for (std::uint64_t i = first; i != last; ++i) {
    if (has_bad_bool(type, in, elements + i * type.size[in], 1)) return i;
  }
  return last;
}

void check_bools(const table& records, std::uint32_t record, geometry in, const std::byte* elements,
                 std::uint64_t first, std::uint64_t last) {
  const std::uint64_t bad = first_bad_bool(records[record].type(), in, elements, first, last);
  if (bad == last) return;
  throw error(records.path(record) + subscript(records[record].site(), bad),
              "holds a bool that is neither 0 nor 1", "look for a stray write");
}

}  // namespace ferry::detail
