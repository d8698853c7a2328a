#pragma once

#include <ferry/flat/bounds.h>
#include <ferry/format/config.h>
#include <ferry/layout/flat.h>

#include <cstddef>
#include <cstdint>

namespace ferry {

/// Names some items of a batch, whatever their type.
struct any_handle {
  std::uint64_t batch = 0;  ///< A number that no other batch has, and never 0.
  std::size_t first = 0;
  std::size_t count = 0;
};

/// Names one item. `T` is const if the item is only sent.
template <class T>
struct handle : any_handle {};

/// Names the items of one `add_each`.
template <class T>
struct handles : any_handle {
  std::size_t size() const { return count; }

  /// Past the end, it gives a handle that every batch refuses.
  handle<T> operator[](std::size_t index) const {
    return {{index < count ? batch : 0, first + index, 1}};
  }
};

/// Items of one type in an arena, for a kernel that takes them all. Pass it by value. It owns
/// nothing, and can be indexed only where the arena is: in a kernel, if that is on a GPU.
template <class T>
class items {
 public:
  items() = default;

  /// With no `offsets`, the items lie side by side from `arena` on.
  items(std::byte* arena, const std::uint64_t* offsets, std::size_t count)
      : arena_(arena), offsets_(offsets), count_(count) {}

  FERRY_HD std::size_t size() const { return count_; }
  FERRY_HD flat<T>& operator[](std::size_t index) const {
    index = detail::in_range(index, count_);
    return *reinterpret_cast<flat<T>*>(
        arena_ + (offsets_ != nullptr ? offsets_[index] : index * sizeof(flat<T>)));
  }

 private:
  std::byte* arena_ = nullptr;
  const std::uint64_t* offsets_ = nullptr;
  std::size_t count_ = 0;
};

}  // namespace ferry
