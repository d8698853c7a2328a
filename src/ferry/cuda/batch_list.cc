#include <ferry/base/out_of_memory.h>
#include <ferry/cuda/batch_list.h>
#include <ferry/cuda/batch_plan.h>
#include <ferry/format/error.h>
#include <ferry/pack/item_runs.h>

#include <algorithm>
#include <atomic>
#include <cstring>

namespace ferry::detail {
namespace {

std::shared_ptr<const plan> plan_of(std::span<const root> roots, const settings& options,
                                    bool with_index) {
  return with_index ? plan_with_index(roots, options)
                    : std::make_shared<const plan>(roots, options);
}

/// Null if the items need a root each: because they share memory, or to name the one at fault.
std::shared_ptr<const plan> plan_if_apart(std::span<const root> runs, const settings& options,
                                          bool with_index) try {
  const auto is_named = [](const root& next) { return next.is_run && next.type->is_named; };
  if (std::ranges::any_of(runs, is_named) || runs[0].type->last_sharing != sharing::none)
    return nullptr;
  auto planned = plan_of(runs, options, with_index);
  const table& records = planned->brief_records();
  const auto is_a_pool = [](const block& run) { return run.has(block::contested); };
  const bool are_apart =
      !records.is_shared &&
      std::ranges::none_of(std::span(records.records).first(records.roots), is_a_pool);
  return are_apart ? planned : nullptr;
} catch (const error&) {
  return nullptr;
}

}  // namespace

void batch_list::throw_too_many() {
  throw error("batch", "more than 2^31 - 1 items", "send them in several batches");
}

std::uint64_t batch_list::new_id() noexcept {
  static constinit std::atomic<std::uint64_t> last = 0;
  return ++last;
}

batch_list& batch_list::operator=(batch_list&& other) noexcept {
  settings_ = std::move(other.settings_);
  roots_ = std::exchange(other.roots_, {});
  views_ = std::exchange(other.views_, {});
  id_ = std::exchange(other.id_, new_id());
  size_ = std::exchange(other.size_, 0);
  needs_index_ = std::exchange(other.needs_index_, false);
  return *this;
}

const void* batch_list::keep_view(const root& view) {
  const std::size_t size = view.type->type().size[host_geometry];
  return std::memcpy(views_.emplace_front().data(), view.address, size);
}

void batch_list::expect(std::size_t count) {
  const std::size_t used = roots_.size();
  if (count > roots_.capacity() - used) roots_.reserve(used + std::max(count, used));
}

any_handle batch_list::group_from(std::size_t first) {
  needs_index_ |= first != size() && roots_.back().item != first;
  return {id_, first, size() - first};
}

void batch_list::clear() noexcept {
  roots_.clear();
  views_.clear();
  id_ = new_id();
  size_ = 0;
  needs_index_ = false;
}

std::shared_ptr<const plan> batch_list::place() const {
  return reporting_exhaustion("batch", [this] {
    if (!has_runs(roots_)) return plan_of(roots_, settings_, needs_index_);
    auto planned = plan_if_apart(roots_, settings_, needs_index_);
    return planned ? planned : plan_of(split_runs(roots_), settings_, true);
  });
}

}  // namespace ferry::detail
