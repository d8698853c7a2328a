#include <ferry/base/out_of_memory.h>
#include <ferry/cuda/batch_arena.h>
#include <ferry/cuda/batch_plan.h>
#include <ferry/format/error.h>
#include <ferry/unpack/read_back.h>

#include <algorithm>
#include <span>

namespace ferry {
namespace detail {

const std::shared_ptr<const plan>& batch_arena::placed() const {
  if (!plan_) throw error("batch", "its arena was moved away", "use the one that it was moved to");
  return plan_;
}

void batch_arena::check(const any_handle& named) const {
  if (named.batch != id_) {
    throw error("batch", "the handle names none of its items",
                "use one that this batch gave out since it was last cleared");
  }
  // An empty group needs nothing of the arena, so it may come later.
  if (named.count != 0 && named.first + named.count > size_) {
    throw error("item " + std::to_string(named.first), "it was added after the arena was made",
                "upload or pack the batch again");
  }
}

std::uint32_t batch_arena::root_of_item(std::size_t item) const {
  const std::span<const root> all = placed()->roots();
  return std::ranges::upper_bound(all, item, {}, &root::item) - all.begin() - 1;
}

std::byte* batch_arena::address_of(const any_handle& item) const {
  check(item);
  const std::uint32_t index = root_of_item(item.first);
  const root& run = placed()->roots()[index];
  return base_ + placed()->root_offset(index) +
         (item.first - run.item) * run.type->type().size[flat_geometry];
}

const std::uint64_t* batch_arena::offsets_of(const any_handle& group) const {
  check(group);
  if (group.count == 0) return nullptr;
  const std::uint32_t first = root_of_item(group.first);
  return placed()->roots()[first].count >= group.count ? nullptr
                                                       : index_in(base_, *placed()) + first;
}

std::vector<root> batch_arena::only(const std::vector<any_handle>& chosen) const {
  std::span<const root> all;
  auto roots = reporting_exhaustion("batch", [&] {
    all = placed()->item_by_item().roots();
    return std::vector(all.begin(), all.end());
  });
  for (root& item : roots) item.read_only = true;
  for (const any_handle& named : chosen) {
    check(named);
    for (std::size_t i = named.first; i != named.first + named.count; ++i) roots[i] = all[i];
  }
  return roots;
}

}  // namespace detail

device_batch::device_batch(const detail::batch_list& list, const detail::device_image::target& to)
    : batch_arena(list), image_(placed(), to) {
  set_base(image_.device());
}

void device_batch::download() { image_.download(placed()->roots(), {}); }

void device_batch::download(stream_view stream) {
  image_.download(placed()->roots(), detail::order::on(stream));
}

void device_batch::download(const std::vector<any_handle>& chosen) {
  image_.download(only(chosen), {});
}

void device_batch::download(const std::vector<any_handle>& chosen, stream_view stream) {
  image_.download(only(chosen), detail::order::on(stream));
}

host_batch::host_batch(const detail::batch_list& list) : batch_arena(list), image_(placed()) {
  image_.write();
  set_base(image_.bytes().data());
}

void host_batch::unpack() const {
  const detail::plan& from = *placed();
  detail::read_back(from, image_.bytes(), from.roots());
}

void host_batch::unpack(const std::vector<any_handle>& chosen) const {
  const detail::plan& from = *placed();
  detail::read_back(from, image_.bytes(), only(chosen));
}

}  // namespace ferry
