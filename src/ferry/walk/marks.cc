#include <ferry/walk/marks.h>

namespace ferry::detail {

void part_queue::grow() {
  const std::size_t size = parts().size();
  memory_.resize(std::max<std::size_t>(2 * size, 96));
  next_ = memory_.begin() + size;
  end_ = memory_.end();
}

void marks::add(const std::byte* address, std::uint64_t bytes) {
  add_each(1, [&](auto add_one) { add_one(address, bytes); });
}

void marks::add_across_pages(address_range range) {
  constexpr std::uint64_t large_block = 16 << 10;
  if (range.end - range.begin >= large_block || range.end > page_part::limit)
    return listed_.push_back(range);
  for_each_part(range, [this](page_part next) {
    queues_.empty() ? bitmap::pen{*only_}(next) : router{queues_}(next);
  });
}

}  // namespace ferry::detail
