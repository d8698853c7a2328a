#include <ferry/base/out_of_memory.h>
#include <ferry/pack/roots.h>

#include <cstring>

namespace ferry::detail {

std::vector<std::byte> context_bytes(const layout& type, const void* context) {
  auto bytes = reporting_exhaustion(
      "context", [&] { return std::vector<std::byte>(type.size[host_geometry]); });
  for (const run& next : type.runs) {
    const std::uint64_t offset = next.offset[host_geometry];
    std::memcpy(&bytes[offset], static_cast<const std::byte*>(context) + offset, next.size);
  }
  return bytes;
}

}  // namespace ferry::detail
