#include <ferry/base/parallel.h>
#include <ferry/walk/footprint.h>

#include <algorithm>
#include <atomic>

namespace ferry::detail {
namespace {

constexpr std::size_t few_blocks = 48;
constexpr std::uint64_t large_block = 2048;

/// Past these, sorting all blocks on many threads is the quicker way.
constexpr std::size_t most_listed = 16384;
constexpr std::size_t most_pages = 2560;

constexpr std::size_t slab_pages = 64;
constexpr std::size_t most_slabs_kept = 256;

std::atomic<footprint*> kept = nullptr;

bool overlap(address_range a, address_range b) { return a.begin < b.end && b.begin < a.end; }

/// Adds `from` to `into`, and returns the bits that any word of both had.
template <std::size_t Words>
std::uint64_t merge(std::uint64_t* __restrict into, const std::uint64_t* __restrict from) {
  std::uint64_t clashes = 0;
  for (std::size_t i = 0; i != Words; ++i) {
    clashes |= into[i] & from[i];
    into[i] |= from[i];
  }
  return clashes;
}

/// Sorts the ranges, and joins those that overlap. Returns whether any did.
bool join(std::vector<address_range>& ranges) {
  std::ranges::sort(ranges, {}, &address_range::begin);
  const std::size_t size = ranges.size();
  std::size_t joined = 0;
  for (const address_range next : ranges) {
    if (joined != 0 && next.begin < ranges[joined - 1].end) {
      ranges[joined - 1].end = std::max(ranges[joined - 1].end, next.end);
    } else {
      ranges[joined++] = next;
    }
  }
  ranges.resize(joined);
  return joined != size;
}

/// Those of some sorted, disjoint ranges that reach into `within`.
std::span<const address_range> touching(std::span<const address_range> all, address_range within) {
  return {std::ranges::upper_bound(all, within.begin, {}, &address_range::end),
          std::ranges::lower_bound(all, within.end, {}, &address_range::begin)};
}

}  // namespace

std::size_t marks::place_of(std::uint64_t page) const {
  std::size_t place = page % directory_size;
  while (directory_[place].page != 0 && directory_[place].page != page + 1)
    place = (place + 61) % directory_size;
  return place;
}

std::uint64_t* marks::make(std::uint64_t page) {
  const std::size_t place = place_of(page);
  if (directory_[place].page != 0 || used_.size() == most_pages) return directory_[place].words;
  if (used_.size() == slabs_.size() * slab_pages)
    slabs_.emplace_back(slab_pages * page_words * sizeof(std::uint64_t));
  auto* const words = reinterpret_cast<std::uint64_t*>(slabs_[used_.size() / slab_pages].data()) +
                      used_.size() % slab_pages * page_words;
  used_.push_back(static_cast<std::uint16_t>(place));
  std::fill_n(words, page_words, 0);
  directory_[place] = {page + 1, words};
  return words;
}

void marks::add_any(address_range range, bool has_slots) {
  const bool is_large = range.end - range.begin >= large_block;
  if (listed_.size() < few_ || (is_large && !has_slots)) {
    const auto is_repeated = [range](address_range other) { return overlap(range, other); };
    if (listed_.size() == most_listed ||
        (is_large && has_slots && std::ranges::any_of(listed_, is_repeated))) {
      clashes_ = 1;
    } else {
      listed_.push_back(range);
    }
    return;
  }
  const std::uint64_t last = (range.end - 1) / granule;
  for (std::uint64_t first = range.begin / granule; first <= last && clashes_ == 0;) {
    std::uint64_t* const words = make(first / page_bits);
    if (words == nullptr) clashes_ = 1;
    for (const std::uint64_t page_last = std::min(last, first | (page_bits - 1));
         words != nullptr && first <= page_last;) {
      const std::uint64_t word_last = std::min(last, first | (word_bits - 1));
      set(words[first % page_bits / word_bits], mask(first, word_last));
      first = word_last + 1;
    }
  }
}

void marks::clear() {
  for (const std::uint16_t place : used_) directory_[place] = {};
  used_.clear();
  listed_.clear();
  kept_clear_.clear();
  clashes_ = 0;
}

footprint::handle footprint::make(unsigned threads) {
  footprint* const used = kept.exchange(nullptr);
  handle result(used != nullptr ? used : new footprint);
  if (result->threads_.size() < threads) result->threads_.resize(threads);
  return result;
}

void footprint::recycle::operator()(footprint* used) const noexcept {
  std::size_t slabs = 0;
  for (const auto& next : used->threads_) {
    if (!next) continue;
    next->clear();
    slabs += next->slabs_.size();
  }
  delete (slabs > most_slabs_kept ? used : kept.exchange(used));
}

void footprint::release() noexcept { delete kept.exchange(nullptr); }

marks& footprint::mine() {
  std::unique_ptr<marks>& result = threads_[worker_index()];
  if (!result) result = std::make_unique<marks>(worker_index() == 0 ? few_blocks : 0);
  return *result;
}

bool footprint::is_doubtful() const {
  return std::ranges::any_of(threads_,
                             [](const auto& next) { return next && next->is_doubtful(); });
}

/// The first thread that has a page gathers the others' bits in it.
bool footprint::page_is_clear(std::size_t owner, const marks::entry& page,
                              std::span<const address_range> avoided) {
  const std::uint64_t number = page.page - 1;
  std::uint64_t clashes = 0;
  for (std::size_t t = 0; t != threads_.size(); ++t) {
    const std::uint64_t* const other =
        t != owner && threads_[t] ? threads_[t]->find(number) : nullptr;
    if (other == nullptr) continue;
    if (t < owner) return true;
    clashes |= merge<marks::page_words>(page.words, other);
  }
  constexpr std::uint64_t span = marks::page_bits * marks::granule;
  const address_range covered{number * span, (number + 1) * span};
  for (const address_range range : touching(avoided, covered)) {
    const std::uint64_t last = (std::min(range.end, covered.end) - 1) / marks::granule;
    for (std::uint64_t first = std::max(range.begin, covered.begin) / marks::granule;
         first <= last;) {
      const std::uint64_t word_last = std::min(last, first | (marks::word_bits - 1));
      clashes |=
          page.words[first % marks::page_bits / marks::word_bits] & marks::mask(first, word_last);
      first = word_last + 1;
    }
  }
  return clashes == 0;
}

bool footprint::finish(unsigned threads) {
  if (is_doubtful()) return false;
  std::vector<address_range>& avoided = mine().listed_;
  std::size_t pages = 0;
  for (const auto& next : threads_) {
    if (!next) continue;
    pages += next->used_.size();
    if (&next->listed_ != &avoided)
      avoided.insert(avoided.end(), next->listed_.begin(), next->listed_.end());
  }
  if (avoided.size() > most_listed || join(avoided)) return false;

  const std::size_t listed = avoided.size();
  for (const auto& next : threads_) {
    if (!next) continue;
    for (const address_range range : next->kept_clear_) {
      if (!touching(std::span(avoided).first(listed), range).empty()) return false;
      if (pages != 0) avoided.push_back(range);
    }
  }
  if (pages == 0) return true;
  if (avoided.size() != listed) join(avoided);
  return pages_are_clear(pages > 32 ? threads : 1, avoided);
}

bool footprint::pages_are_clear(unsigned tasks, std::span<const address_range> avoided) {
  std::atomic<bool> is_clear = true;
  run_tasks(tasks, tasks, [&](std::size_t task) {
    for (std::size_t t = 0; t != threads_.size(); ++t) {
      if (!threads_[t]) continue;
      for (const std::uint16_t place : threads_[t]->used_) {
        const marks::entry& page = threads_[t]->directory_[place];
        if (page.page % tasks == task && !page_is_clear(t, page, avoided)) is_clear = false;
      }
    }
  });
  return is_clear;
}

}  // namespace ferry::detail
