#include <ferry/base/flag.h>
#include <ferry/base/parallel.h>
#include <ferry/base/sort_by_start.h>
#include <ferry/walk/footprint.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace ferry::detail {
namespace {

/// Sorting this many is quicker than clearing a page of bits.
constexpr std::size_t few_blocks = 48;

/// For each of the bitmaps and the queues.
constexpr std::size_t most_bytes_kept = 32 << 20;

std::atomic<footprint*> kept = nullptr;

unsigned bitmaps_for(unsigned threads) { return std::bit_ceil(std::min(threads, 64U)); }

template <class T>
std::vector<T> make_each(unsigned count, auto make) {
  std::vector<T> all;
  all.reserve(count);
  for (unsigned i = 0; i != count; ++i) all.push_back(make(i));
  return all;
}

void move_all(raw_vector<address_range>& from, raw_vector<address_range>& to) {
  to.append(from);
  from.resize(0);
}

}  // namespace

footprint::footprint(unsigned threads)
    : bitmaps_(make_each<bitmap>(bitmaps_for(threads),
                                 [=](unsigned) { return bitmap(bitmaps_for(threads)); })),
      threads_(make_each<marks>(threads, [this](unsigned i) {
        return marks(bitmaps_, i == 0 ? few_blocks : 0, gaps_);
      })) {}

footprint::handle footprint::make(unsigned threads, unsigned granule_log, bool bridges_gaps) {
  std::unique_ptr<footprint> used(kept.exchange(nullptr));
  handle made(used && used->threads_.size() == threads ? used.release() : new footprint(threads));
  if (std::exchange(made->granule_log_, granule_log) != granule_log) {
    for (bitmap& next : made->bitmaps_) next.set_granule(granule_log);
  }
  made->gaps_.is_allowed = bridges_gaps;
  made->gaps_.is_used.store(false, std::memory_order_relaxed);
  return made;
}

void footprint::recycle::operator()(footprint* used) const noexcept {
  std::size_t bytes = 0;
  if (std::exchange(used->has_bitmaps_, false)) {
    for (bitmap& next : used->bitmaps_) {
      next.clear();
      bytes += next.bytes_held();
    }
  }
  used->first_.listed_.resize(0);
  used->first_.kept_clear_.resize(0);
  const bool is_settled = !used->has_helpers_ && !used->first_.has_parts_;
  delete (is_settled && !used->is_bloated_ && bytes <= most_bytes_kept ? kept.exchange(used)
                                                                       : used);
}

void footprint::release() noexcept { delete kept.exchange(nullptr); }

marks& footprint::mine() {
  const unsigned worker = worker_index();
  if (worker != 0) raise_flag(has_helpers_);
  return threads_[worker];
}

/// The queues are in other cores' caches, so it asks for the start of each before it reads any.
void footprint::drain(std::size_t owner, std::span<marks> senders) {
  constexpr std::size_t per_line = 64 / sizeof(page_part);
  constexpr std::size_t ahead = 16 * per_line;
  std::size_t count = 0;
  for (const marks& from : senders) {
    const std::span<const page_part> queue = from.queues_[owner].parts();
    for (std::size_t i = 0; i < std::min(ahead / 2, queue.size()); i += per_line)
      __builtin_prefetch(&queue[i]);
    count += queue.size();
  }
  if (count * sizeof(page_part) * bitmaps_.size() > most_bytes_kept) is_bloated_ = true;
  bitmap::pen add(bitmaps_[owner]);
  for (marks& from : senders) {
    for (const page_part& next : from.queues_[owner].parts()) {
      __builtin_prefetch(&next + ahead);
      add(next);
    }
  }
  for (marks& from : senders) from.queues_[owner].clear();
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

/// Brings all parts to the bitmaps, and all lists to the first thread's. Returns false at a clash.
bool footprint::gather() {
  constexpr std::size_t worth_threads = 4096;
  bool helpers_have_parts = false;
  for (marks& next : std::span(threads_).subspan(1, has_helpers_ ? std::dynamic_extent : 0)) {
    helpers_have_parts |= std::exchange(next.has_parts_, false);
    move_all(next.listed_, first_.listed_);
    move_all(next.kept_clear_, first_.kept_clear_);
  }
  has_helpers_ = false;
  if (!first_.has_parts_ && !helpers_have_parts) return true;
  has_bitmaps_ = first_.has_parts_ = true;  // Until the drain is done, which may throw.
  std::size_t own = 0;
  for (const part_queue& queue : first_.queues_) own += queue.parts().size();
  const std::span senders = std::span(threads_).first(helpers_have_parts ? threads_.size() : 1);
  run_tasks(helpers_have_parts || own > worth_threads ? threads_.size() : 1, first_.queues_.size(),
            [&](std::size_t owner) { drain(owner, senders); });
  first_.has_parts_ = false;
  return std::ranges::none_of(bitmaps_, &bitmap::has_clashed);
}

bool footprint::settle() {
  if ((has_helpers_ || first_.has_parts_) && !gather()) return false;
  return !join(first_.listed_);
}

bool footprint::touches_bitmaps(address_range range) const {
  if (!has_bitmaps_) return false;
  bool found = false;
  for_each_part(range, [&](page_part next) {
    found |= bitmaps_[bitmap::owner(next, bitmaps_.size())].has_any(next);
  });
  return found;
}

bool footprint::touches(address_range range) const {
  const auto* const next =
      std::ranges::upper_bound(first_.listed_, range.begin, {}, &address_range::end);
  return (next != first_.listed_.end() && next->begin < range.end) || touches_bitmaps(range);
}

unsigned footprint::granule_needed() const {
  if (!has_bitmaps_) return granule_log_;
  std::uint32_t bits = 1U << bitmap::coarsest;
  for (const bitmap& next : bitmaps_) bits |= next.start_bits();
  return std::countr_zero(bits);
}

bool footprint::listed_touch_bitmaps() const {
  constexpr std::size_t grain = 128;
  const std::span<const address_range> all = first_.listed_;
  std::atomic<bool> found = false;
  run_ranges(all.size() > 8 * grain ? threads_.size() : 1, all.size(), grain,
             [&](std::size_t first, std::size_t last) {
               for (const address_range next : all.subspan(first, last - first)) {
                 if (touches_bitmaps(next)) raise_flag(found);
               }
             });
  return found;
}

bool footprint::finish() {
  if (!settle()) return false;
  if (has_bitmaps_ && listed_touch_bitmaps()) return false;
  if (first_.kept_clear_.empty()) return true;
  join(first_.kept_clear_);
  return std::ranges::none_of(first_.kept_clear_,
                              [this](address_range next) { return touches(next); });
}

}  // namespace ferry::detail
