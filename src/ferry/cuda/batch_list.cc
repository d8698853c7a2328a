#include <ferry/base/out_of_memory.h>
#include <ferry/cuda/batch_list.h>
#include <ferry/cuda/batch_plan.h>

#include <algorithm>
#include <atomic>
#include <cstring>

namespace ferry::detail {

std::uint64_t batch_list::new_id() noexcept {
  static constinit std::atomic<std::uint64_t> last = 0;
  return ++last;
}

batch_list& batch_list::operator=(batch_list&& other) noexcept {
  settings_ = std::move(other.settings_);
  roots_ = std::exchange(other.roots_, {});
  views_ = std::exchange(other.views_, {});
  id_ = std::exchange(other.id_, new_id());
  needs_index_ = std::exchange(other.needs_index_, false);
  return *this;
}

const void* batch_list::keep_view(const root& view) {
  const std::size_t size = view.type->type().size[host_geometry];
  return std::memcpy(views_.emplace_front().data(), view.address, size);
}

void batch_list::expect(std::size_t count) {
  if (count > roots_.capacity() - size()) roots_.reserve(size() + std::max(count, size()));
}

any_handle batch_list::group_from(std::size_t first) {
  needs_index_ = true;
  return {id_, first, size() - first};
}

void batch_list::clear() noexcept {
  roots_.clear();
  views_.clear();
  id_ = new_id();
  needs_index_ = false;
}

std::shared_ptr<const plan> batch_list::place() const {
  return reporting_exhaustion("batch", [this] {
    return needs_index_ ? plan_with_index(roots_, settings_)
                        : std::make_shared<const plan>(roots_, settings_);
  });
}

}  // namespace ferry::detail
