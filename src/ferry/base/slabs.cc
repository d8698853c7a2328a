#include <ferry/base/slabs.h>
#include <ferry/format/encoding.h>

#include <algorithm>

namespace ferry::detail {

std::byte* slab_cutter::take(std::size_t size, std::size_t alignment) {
  constexpr std::size_t largest_slab = 1 << 20;
  next_ = align_up(next_, alignment);
  if (next_ + size > end_) {
    slab_size_ = std::min(2 * slab_size_, largest_slab);
    host_memory slab(std::max(size, slab_size_), std::max(alignment, alignof(std::max_align_t)));
    const std::scoped_lock lock(from_->mutex_);
    const host_memory& kept = from_->all_.emplace_front(std::move(slab));
    next_ = reinterpret_cast<std::uintptr_t>(kept.data());
    end_ = next_ + kept.capacity();
  }
  return reinterpret_cast<std::byte*>(std::exchange(next_, next_ + size));
}

}  // namespace ferry::detail
