#include <ferry/base/parallel.h>
#include <ferry/walk/footprint.h>
#include <ferry/walk/sort_by_start.h>

#include <algorithm>

namespace ferry::detail {
namespace {

/// For each of the bitmaps and the queues.
constexpr std::size_t most_bytes_kept = 32 << 20;

std::atomic<footprint*> kept = nullptr;

/// Calls `visit(first, last)` on a range's granules, a page at a time.
template <class Visit>
void for_each_page(address_range range, Visit visit) {
  const std::uint64_t last = std::min((range.end - 1) / granules::bytes, granules::limit - 1);
  for (std::uint64_t first = range.begin / granules::bytes; first <= last;) {
    const std::uint64_t page_last = std::min(last, first | (granules::per_page - 1));
    visit(first, page_last);
    first = page_last + 1;
  }
}

void move_all(raw_vector<address_range>& from, raw_vector<address_range>& to) {
  if (from.size() == 0) return;
  for (const address_range next : from) to.push_back(next);
  from.resize(0);
}

}  // namespace

void marks::add_any(address_range range) {
  if (range.end - range.begin > (granules::most - 1) * granules::bytes ||
      range.end / granules::bytes >= granules::limit) {
    return listed_.push_back(range);
  }
  for_each_page(range, [this](std::uint64_t first, std::uint64_t last) { send(first, last); });
}

footprint::footprint(unsigned threads)
    : bitmaps_([threads] {
        std::vector<bitmap> all;
        all.reserve(threads);
        while (all.size() != threads) all.emplace_back(threads);
        return all;
      }()),
      alone_(bitmaps_, true),
      workers_(threads) {}

footprint::handle footprint::make(unsigned threads) {
  std::unique_ptr<footprint> used(kept.exchange(nullptr));
  return handle(used && used->workers_.size() == threads ? used.release() : new footprint(threads));
}

void footprint::recycle::operator()(footprint* used) const noexcept {
  // Threads may have queued or listed more since it last settled.
  const bool is_untidy = used->has_queued_ || used->is_bloated_;
  std::size_t bytes = 0;
  for (bitmap& next :
       std::span(used->bitmaps_).first(used->has_bitmaps() ? used->bitmaps_.size() : 0)) {
    next.clear();
    bytes += next.bytes_held();
  }
  used->had_bitmaps_ = false;
  used->alone_.listed_.resize(0);
  used->alone_.kept_clear_.resize(0);
  delete (is_untidy || bytes > most_bytes_kept ? used : kept.exchange(used));
}

void footprint::release() noexcept { delete kept.exchange(nullptr); }

marks& footprint::mine() {
  const std::optional<unsigned> worker = worker_index();
  if (!worker) return alone_;
  std::unique_ptr<marks>& result = workers_[*worker];
  if (!result) result = std::make_unique<marks>(bitmaps_, false);
  if (std::exchange(result->round_, round_) != round_) {
    for (raw_vector<granules>& queue : result->queues_) queue.resize(0);
    if (!has_queued_.load(std::memory_order_relaxed))
      has_queued_.store(true, std::memory_order_relaxed);
  }
  return *result;
}

/// The queues are in other cores' caches, so it asks for the start of each before it reads any.
void footprint::drain(std::size_t owner) {
  constexpr std::size_t per_line = 64 / sizeof(granules);
  constexpr std::size_t ahead = 8 * per_line;
  const auto for_each_queue = [&](auto visit) {
    for (const auto& from : workers_) {
      if (from && from->round_ == round_) visit(from->queues_[owner]);
    }
  };
  std::size_t count = 0;
  for_each_queue([&](const raw_vector<granules>& queue) {
    for (std::size_t i = 0; i < std::min(ahead, queue.size()); i += per_line)
      __builtin_prefetch(&queue[i]);
    count += queue.size();
  });
  if (count * sizeof(granules) * workers_.size() > most_bytes_kept) is_bloated_ = true;
  bitmap& mine = bitmaps_[owner];
  for_each_queue([&](const raw_vector<granules>& queue) {
    for (const granules& next : queue) {
      __builtin_prefetch(&next + 4 * ahead);
      mine.add(next);
    }
  });
}

/// Sorts the ranges, and joins those that overlap. Returns whether any did.
bool footprint::join(raw_vector<address_range>& ranges) {
  const std::size_t size = ranges.size();
  scratch_.resize(size);
  sort_by_start<address_range>(ranges, scratch_);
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

bool footprint::settle() {
  had_bitmaps_ = has_bitmaps() || has_queued_;
  if (has_queued_) {
    run_tasks(workers_.size(), workers_.size(), [this](std::size_t owner) { drain(owner); });
    for (const auto& next : workers_) {
      if (!next) continue;
      move_all(next->listed_, alone_.listed_);
      move_all(next->kept_clear_, alone_.kept_clear_);
    }
    ++round_;
    has_queued_ = false;
  }
  return !(has_bitmaps() && std::ranges::any_of(bitmaps_, &bitmap::has_clashed)) &&
         !join(alone_.listed_);
}

bool footprint::touches_bitmaps(address_range range) const {
  bool found = false;
  if (!has_bitmaps()) return false;
  for_each_page(range, [&](std::uint64_t first, std::uint64_t last) {
    found |= bitmaps_[bitmap::owner(first, bitmaps_.size())].has_any(first, last);
  });
  return found;
}

bool footprint::touches_listed(address_range range) const {
  const auto* const next =
      std::ranges::upper_bound(alone_.listed_, range.begin, {}, &address_range::end);
  return next != alone_.listed_.end() && next->begin < range.end;
}

bool footprint::touches(address_range range) const {
  return touches_listed(range) || touches_bitmaps(range);
}

bool footprint::finish() {
  if (!settle()) return false;
  if (has_bitmaps() && std::ranges::any_of(alone_.listed_, [this](address_range next) {
        return touches_bitmaps(next);
      }))
    return false;
  if (alone_.kept_clear_.size() == 0) return true;
  join(alone_.kept_clear_);
  return std::ranges::none_of(alone_.kept_clear_,
                              [this](address_range next) { return touches(next); });
}

}  // namespace ferry::detail
