#include <ferry/layout/host_pointers.h>

#include <cstring>

namespace ferry::detail {

contents get_raw_pointer(const void* member) {
  const void* target = nullptr;
  std::memcpy(static_cast<void*>(&target), member, sizeof(target));
  return {.address = target};
}

void set_raw_pointer(void* member, void* target, std::uint64_t, const std::shared_ptr<void>&) {
  std::memcpy(member, static_cast<const void*>(&target), sizeof(target));
}

}  // namespace ferry::detail
