#pragma once

#include <ferry/cuda/batch_handles.h>
#include <ferry/pack/plan.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <memory>
#include <utility>
#include <vector>

namespace ferry::detail {

/// The items of a batch, without their types. Move-only.
class batch_list {
 public:
  explicit batch_list(settings options) : settings_(std::move(options)) {}
  batch_list(batch_list&& other) noexcept { *this = std::move(other); }
  batch_list& operator=(batch_list&& other) noexcept;

  std::uint64_t id() const { return id_; }
  std::size_t size() const { return size_; }

  /// Adds `first`, and the items that follow it in memory, to make `count`.
  any_handle add(root first, std::size_t count = 1) {
    if (count > most_items - size_) throw_too_many();
    if (first.is_view) first.address = keep_view(first);
    first.count = count;
    first.is_run = count > 1;
    first.item = size_;
    roots_.push_back(first);
    size_ += count;
    return {id_, first.item, count};
  }

  /// Makes room for `count` more items.
  void expect(std::size_t count);

  /// Names the items from `first` on, and makes the arena list their offsets if they are no run.
  any_handle group_from(std::size_t first);

  void clear() noexcept;

  /// Walks and places the items as they are now.
  std::shared_ptr<const plan> place() const;

 private:
  static constexpr std::size_t most_items = block::none / 2;

  [[noreturn]] static void throw_too_many();
  static std::uint64_t new_id() noexcept;
  const void* keep_view(const root& view);

  settings settings_;
  std::vector<root> roots_;
  std::forward_list<std::array<std::uint64_t, 2>> views_;  ///< Copies of items that are spans.
  std::uint64_t id_ = new_id();
  std::uint32_t size_ = 0;
  bool needs_index_ = false;
};

}  // namespace ferry::detail
