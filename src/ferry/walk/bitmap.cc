#include <ferry/walk/bitmap.h>

#include <algorithm>
#include <utility>

namespace ferry::detail {
namespace {

/// Calls `visit(index, bits)` on each word of a page that has granules from `first` to `last`.
template <class Visit>
FERRY_INLINE void for_each_mask(std::uint64_t first, std::uint64_t last, Visit visit) {
  constexpr std::uint64_t all = ~std::uint64_t{0};
  std::size_t index = first % granules::per_page / 64;
  std::uint64_t bits = all << first % 64;
  for (; index != last % granules::per_page / 64; ++index) visit(index, std::exchange(bits, all));
  visit(index, bits & all >> ~last % 64);
}

}  // namespace

FERRY_INLINE std::size_t bitmap::place_of(std::uint64_t page) const {
  std::size_t place = home(page);
  while (directory_[place].key != era_ + page && is_used(directory_[place]))
    place = (place + 1) & (directory_.size() - 1);
  return place;
}

void bitmap::rehash(std::size_t size) {
  const std::vector<entry> old = std::exchange(directory_, std::vector<entry>(size));
  shift_ = 64 - std::countr_zero(size);
  for (const entry& next : old) {
    if (is_used(next)) directory_[place_of(next.key - era_)] = next;
  }
}

std::uint64_t* bitmap::make(std::uint64_t page) {
  if (4 * pages_ >= directory_.size()) rehash(2 * directory_.size());
  if (pages_ == slabs_.size() * slab_pages) slabs_.emplace_back(slab_bytes);
  auto* const words = reinterpret_cast<std::uint64_t*>(slabs_[pages_ / slab_pages].data()) +
                      pages_ % slab_pages * page_words;
  ++pages_;
  std::fill_n(words, page_words, 0);
  directory_[place_of(page)] = {era_ + page, words};
  return words;
}

void bitmap::add_any(granules next) {
  const std::uint64_t page = next.first() / granules::per_page;
  const entry& known = directory_[place_of(page)];
  std::uint64_t* const words = is_used(known) ? known.words : make(page);
  for_each_mask(next.first(), next.first() + next.more(),
                [&](std::size_t index, std::uint64_t bits) { set(words[index], bits); });
}

bool bitmap::has_any(std::uint64_t first, std::uint64_t last) const {
  const entry& known = directory_[place_of(first / granules::per_page)];
  if (!is_used(known)) return false;
  std::uint64_t found = 0;
  for_each_mask(first, last,
                [&](std::size_t index, std::uint64_t bits) { found |= known.words[index] & bits; });
  return found != 0;
}

void bitmap::clear() {
  has_clashed_ = false;
  pages_ = 0;
  era_ += all_pages;
  if (era_ != 0) return;
  std::ranges::fill(directory_, entry{});
  era_ = all_pages;
}

}  // namespace ferry::detail
