#pragma once

#include <ferry/cuda/batch_arena.h>
#include <ferry/cuda/batch_handles.h>
#include <ferry/cuda/batch_list.h>
#include <ferry/cuda/batch_plan.h>
#include <ferry/cuda/upload.h>

#include <cstddef>
#include <iterator>
#include <span>  // Has the range concepts too, and compiles much faster than <ranges>.
#include <type_traits>

namespace ferry {

/// Objects of any types, to be sent in one copy. Pointers between them, and memory that they share,
/// arrive as they are. It holds only their addresses: the objects are read by `upload` or `pack`,
/// and must stay where they are until the last read-back. Move-only.
template <class Context>
class basic_batch {
 public:
  basic_batch()
    requires std::is_same_v<Context, none>
  = default;
  explicit basic_batch(const options<Context>& options) : list_(detail::settings_of(options)) {}

  /// Adds `item`, which is never read back if it is const. Only a span may be a temporary.
  template <class Item, class T = std::remove_reference_t<Item>>
  handle<T> add(Item&& item) {
    static_assert(
        std::is_lvalue_reference_v<Item> ||
            detail::kind_is<std::remove_cv_t<T>, detail::kind::span, detail::kind::string_view>,
        "ferry: a batch holds only the addresses of its items; keep this one in a variable");
    return {list_.add(detail::item_root<Context>(item))};
  }

  /// Adds each element of `range` as an item of its own. They need not be next to each other,
  /// but are packed sooner if they are.
  template <std::ranges::input_range Range, class Element = std::ranges::range_reference_t<Range>>
  handles<std::remove_reference_t<Element>> add_each(Range&& range) {
    static_assert(
        std::is_lvalue_reference_v<Element> && std::ranges::forward_range<Range> &&
            (std::ranges::borrowed_range<Range> || std::ranges::view<Range>),
        "ferry: a batch holds only the addresses of its items; keep these in a container");
    using item = std::remove_cvref_t<Element>;
    const std::size_t first = size();
    if constexpr (std::ranges::contiguous_range<Range> && std::ranges::sized_range<Range> &&
                  !detail::kind_is<item, detail::kind::span, detail::kind::string_view>) {
      if (!std::ranges::empty(range))
        list_.add(detail::item_root<Context>(*std::ranges::data(range)), std::ranges::size(range));
    } else {
      if constexpr (std::ranges::sized_range<Range>) list_.expect(std::ranges::size(range));
      for (auto& next : range) add(next);
    }
    return {list_.group_from(first)};
  }

  std::size_t size() const { return list_.size(); }
  bool empty() const { return size() == 0; }

  /// Starts a new batch with the same options. Arenas of the old one, and its handles, stay valid.
  void clear() noexcept { list_.clear(); }

  /// For the transfers.
  const detail::batch_list& list() const { return list_; }

 private:
  detail::batch_list list_{detail::settings{}};
};

/// A batch whose rules read no context.
using batch = basic_batch<none>;

/// Packs all the items and sends them in one copy. It takes a stream and `ferry::memory` as any
/// upload does.
template <class Context, detail::upload_extra... Extras>
[[nodiscard]] device_batch upload(const basic_batch<Context>& batch, const Extras&... extras) {
  static_assert(!(detail::is_options<Extras> || ...),
                "ferry: give a batch its options when you make it");
  return {batch.list(), detail::upload_request(extras...).to};
}

/// Packs all the items, and queues their copy on `stream`.
template <class Context, detail::device_extra... Extras>
[[nodiscard]] device_batch upload_async(const basic_batch<Context>& batch, stream_view stream,
                                        const Extras&... extras) {
  return {batch.list(), detail::upload_request(extras..., detail::order::async(stream)).to};
}

/// Flattens all the items into one arena in host memory. It makes no CUDA call.
template <class Context>
[[nodiscard]] host_batch pack(const basic_batch<Context>& batch) {
  return host_batch(batch.list());
}

}  // namespace ferry
