#include <ferry/base/parallel.h>
#include <ferry/unpack/copy_out.h>
#include <ferry/unpack/resizer.h>

#include <algorithm>
#include <mutex>

namespace ferry::detail {
namespace {

transfer transfer_of(const resized& array) {
  return {array.how->target, array.values, array.member, array.count};
}

}  // namespace

FERRY_INLINE bool resizer::is_long(const resized& array) const {
  constexpr std::uint64_t most_short_bytes = 1024;
  return array.count * array.how->target->size[in_] > most_short_bytes;
}

/// A container fills the elements that it gains, so a few long ones are worth threads too.
void resizer::share(function_ref<void(std::span<resized>)> visit) const {
  constexpr std::uint64_t most_arrays = 512;
  constexpr std::uint64_t most_bytes = 256 << 10;
  const std::uint64_t typical = 1 + bytes_ / arrays_.size();
  run_ranges(
      host_threads_, arrays_.size(), std::min(1 + most_bytes / typical, most_arrays),
      [&](std::size_t first, std::size_t last) { visit(arrays_.subspan(first, last - first)); });
}

void resizer::allocate(unsigned threads) try {
  if (arrays_.empty()) return;
  std::mutex mutex;
  share([&](std::span<resized> part) {
    slab_cutter memory(changes_);
    raw_vector<const resized*> long_ones;
    for (resized& array : part) {
      const site& how = *array.how;
      if (is_long(array)) long_ones.push_back(&array);
      if (how.storage == storage::sequence && array.count > how.host.get(array.member).room)
        array.growth = how.host.prepare(array.member, array.count, memory).release();
    }
    const std::scoped_lock lock(mutex);
    long_ones_.append(long_ones);
  });
  if (!long_ones_.empty())
    long_shares_.emplace(threads, long_ones_.size(), bytes_, weigher{long_ones_.data()});
} catch (...) {
  for (const resized& array : arrays_) {
    if (array.growth != nullptr) change_ptr(array.growth)->undo();
  }
  throw;
}

void resizer::commit(bool streaming) {
  if (arrays_.empty()) return;
  share([this](std::span<resized> part) {
    copier mine(in_, false);
    for (resized& array : part) {
      const host_operations& host = array.how->host;
      if (array.growth != nullptr) end_change{}(array.growth);
      contents now = host.get(array.member);
      if (host.resize != nullptr && now.count != array.count) {
        host.resize(array.member, array.count);
        now = host.get(array.member);
      }
      array.member = static_cast<std::byte*>(const_cast<void*>(now.address));
      if (array.count != 0 && !is_long(array)) mine.add(transfer_of(array), 0, array.count);
    }
    mine.finish();
  });
  if (!long_shares_) return;
  long_shares_->run([&](auto each) {
    copier mine(in_, streaming);
    each([&](const piece& work) {
      mine.add(transfer_of(*long_ones_[work.record]), work.first, work.last);
    });
    mine.finish();
  });
}

}  // namespace ferry::detail
