#include <ferry/walk/bitmap.h>

#include <algorithm>
#include <utility>

namespace ferry::detail {

bitmap::bitmap(unsigned count) : find_{nullptr, 0, golden_ratio / count, all_pages, coarsest} {
  rehash(16);
}

/// Calls `visit(index, bits)` on each word of a page that has some of a part.
template <class Visit>
FERRY_INLINE void bitmap::for_each_mask(page_part part, Visit visit) const {
  constexpr std::uint64_t all = ~std::uint64_t{0};
  const std::uint32_t first = part.first() >> find_.granule_log;
  const std::uint32_t last = part.last() >> find_.granule_log;
  std::uint64_t bits = all << first % 64;
  for (std::uint32_t i = first / 64; i != last / 64; ++i) visit(i, std::exchange(bits, all));
  visit(last / 64, bits & all >> ~last % 64);
}

FERRY_INLINE std::size_t bitmap::place_of(std::uint32_t page) const {
  std::size_t place = find_.home(page);
  while (directory_[place].key != find_.era + page && is_used(directory_[place]))
    place = (place + 1) & (find_.size - 1);
  return place;
}

void bitmap::rehash(std::size_t size) {
  const std::vector<entry> old = std::exchange(directory_, std::vector<entry>(size));
  find_.directory = directory_.data();
  find_.size = size;
  for (const entry& next : old) {
    if (is_used(next)) directory_[place_of(next.key - find_.era)] = next;
  }
}

std::uint64_t* bitmap::make(std::uint32_t page) {
  if (4 * pages_ >= find_.size) rehash(2 * find_.size);
  const std::size_t page_words =
      (page_part::page_size / 64 >> find_.granule_log) + 1;  // For slack.
  const std::size_t slab_pages = slab_words / page_words;
  if (pages_ == slabs_.size() * slab_pages) slabs_.emplace_back(slab_words * sizeof(std::uint64_t));
  auto* const words = reinterpret_cast<std::uint64_t*>(slabs_[pages_ / slab_pages].data()) +
                      pages_ % slab_pages * page_words;
  ++pages_;
  std::fill_n(words, page_words, 0);
  directory_[place_of(page)] = {find_.era + page, words};
  return words;
}

void bitmap::add_any(page_part next) {
  const entry& known = directory_[place_of(next.page())];
  std::uint64_t* const words = is_used(known) ? known.words : make(next.page());
  for_each_mask(next,
                [&](std::size_t index, std::uint64_t bits) { set(words[index], bits, next); });
  start_bits_ |= next.first();
}

/// The other part may be the one that starts inside the granule, just where this one ends.
void bitmap::note_clash(page_part part) {
  has_clashed_ = true;
  start_bits_ |= part.first() | (part.last() + 1);
}

bool bitmap::has_any(page_part part) const {
  const entry& known = directory_[place_of(part.page())];
  if (!is_used(known)) return false;
  std::uint64_t found = 0;
  for_each_mask(part,
                [&](std::size_t index, std::uint64_t bits) { found |= known.words[index] & bits; });
  return found != 0;
}

void bitmap::clear() {
  has_clashed_ = false;
  start_bits_ = 0;
  pages_ = 0;
  find_.era += all_pages;
  if (find_.era != 0) return;
  std::ranges::fill(directory_, entry{});
  find_.era = all_pages;
}

}  // namespace ferry::detail
