#pragma once

#include <cstddef>
#include <cstdint>

namespace ferry::detail {

class slabs;

/// Cuts many small pieces from slabs, which saves an allocation for each. One thread uses one.
class slab_cutter {
 public:
  explicit slab_cutter(slabs& from) : from_(&from) {}

  /// Uninitialised memory that lasts as long as the slabs.
  std::byte* take(std::size_t size, std::size_t alignment = alignof(void*));

 private:
  slabs* from_;
  std::uintptr_t next_ = 0;
  std::uintptr_t end_ = 0;
  std::size_t slab_size_ = 256;
};

}  // namespace ferry::detail
