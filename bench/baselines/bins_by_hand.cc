#include "bench/baselines/bins_by_hand.h"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <numeric>
#include <span>

#include "bench/baselines/writers.h"

namespace bench {
namespace {

using item = std::uint32_t;

constexpr std::size_t short_array = 8;
constexpr std::size_t prefetch_distance = 24;

std::span<const Bin> bins_of(const Table& table) { return {table.bins, table.bins + table.size}; }

std::size_t bytes_of(const Bin& bin) { return bin.count * sizeof(item); }

std::size_t whole_lines(std::size_t bytes) {
  return (bytes + cache_line - 1) / cache_line * cache_line;
}

/// Writes the Table, and returns where its bins go.
Bin* start_table(const Table& table, mirror out, std::size_t offset = sizeof(Table)) {
  *out.at<Table>() = {table.size, out.to_device(out.at<Bin>(offset))};
  return out.at<Bin>(offset);
}

const Bin* flat_bins(mirror in) { return in.to_host(in.at<Table>()->bins); }

/// Each thread of the team starts on the chunk of its own number, and then takes the next free one.
void for_my_chunks(int chunks, std::atomic<int>& taken, auto work) {
  const int team = omp_get_num_threads();
  for (int chunk = omp_get_thread_num(); chunk < chunks; chunk = team + taken++) work(chunk);
}

/// Unless this is inlined early, GCC finds that it has no effect and removes the calls.
template <int ForWriting>
[[gnu::always_inline]] inline void prefetch_ahead(std::span<const Bin> bins, std::size_t i) {
  const Bin& later = bins[std::min(i + prefetch_distance, bins.size() - 1)];
  __builtin_prefetch(later.items, ForWriting);
  __builtin_prefetch(later.items + later.count - 1, ForWriting);
}

bool is_short(const Bin& bin) { return bin.count > 0 && bin.count <= int{short_array}; }

template <class Writer>
void write_chunk(std::span<const Bin> bins, Bin* flat, item* first_item, mirror out) {
  Writer headers(reinterpret_cast<std::byte*>(flat));
  Writer items(reinterpret_cast<std::byte*>(first_item));
  item* address = out.to_device(first_item);
  for (std::size_t i = 0; i < bins.size(); ++i) {
    prefetch_ahead<0>(bins, i);
    const Bin bin = bins[i];
    *static_cast<Bin*>(headers.next()) = {address, bin.count};
    headers.advance(sizeof(Bin));
    address += bin.count;
    if (is_short(bin)) {  // Repeating the last item costs less than mispredicting the length.
      auto* to = static_cast<item*>(items.next());
#pragma GCC unroll 8
      for (int k = 0; k < int{short_array}; ++k) to[k] = bin.items[std::min(k, bin.count - 1)];
      items.advance(bytes_of(bin));
    } else {
      items.append(bin.items, bytes_of(bin));
    }
  }
  headers.finish();
  items.finish();
}

void read_chunk(std::span<const Bin> bins, const Bin* flat, mirror in, bool streaming) {
  for (std::size_t i = 0; i < bins.size(); ++i) {
    prefetch_ahead<1>(bins, i);
    const Bin bin = bins[i];
    const item* from = in.to_host(flat[i].items);
    if (is_short(bin)) {
#pragma GCC unroll 8
      for (int k = 0; k < int{short_array}; ++k) {
        const int at = std::min(k, bin.count - 1);
        bin.items[at] = from[at];
      }
    } else if (streaming && bytes_of(bin) >= 2048) {
      stream_copy(bin.items, from, bytes_of(bin));
    } else {
      std::memcpy(bin.items, from, bytes_of(bin));
    }
  }
  stream_fence();
}

}  // namespace

std::size_t hand_bins::flatten(mirror out) const {
  Bin* flat = start_table(data_.root, out);
  auto* items = reinterpret_cast<item*>(flat + data_.root.size);
  for (const Bin bin : bins_of(data_.root)) {
    *flat++ = {out.to_device(items), bin.count};
    std::memcpy(items, bin.items, bytes_of(bin));
    items += bin.count;
  }
  return reinterpret_cast<std::byte*>(items) - out.host;
}

void hand_bins::read_back(mirror in) const {
  const Bin* flat = flat_bins(in);
  for (const Bin bin : bins_of(data_.root)) {
    std::memcpy(bin.items, in.to_host(flat++->items), bytes_of(bin));
  }
}

std::uint64_t hand_bins::digest(mirror in) {
  return bins_workload::digest(*in.at<Table>(), [&](auto* pointer) { return in.to_host(pointer); });
}

std::size_t hand_pool::flatten(mirror out) const {
  Bin* flat = start_table(data_.root, out);
  auto* pool = reinterpret_cast<item*>(flat + data_.root.size);
  const item* const source = data_.pool.data();
  for (const Bin bin : bins_of(data_.root)) {
    *flat++ = {out.to_device(pool + (bin.items - source)), bin.count};
  }
  return reinterpret_cast<std::byte*>(std::ranges::copy(data_.pool, pool).out) - out.host;
}

void hand_pool::read_back(mirror in) const {
  const auto* pool = reinterpret_cast<const item*>(flat_bins(in) + data_.root.size);
  std::copy_n(pool, data_.pool.size(), data_.pool.data());
}

threaded_bins::threaded_bins(bins_workload& data, int threads, bool streaming,
                             overlap_check* overlaps)
    : hand_bins(data),
      threads_(threads),
      streaming_(streaming),
      overlaps_(overlaps),
      chunks_(threads * static_cast<int>(std::clamp(data.bytes / threads >> 18, 1UL, 16UL))),
      chunk_bytes_(chunks_) {}

int threaded_bins::start_of(int chunk) const {
  constexpr int per_line = cache_line / sizeof(Bin);
  const std::int64_t size = data_.root.size;
  return static_cast<int>(chunk == chunks_ ? size : size * chunk / chunks_ / per_line * per_line);
}

std::size_t threaded_bins::flatten(mirror out) {
  const Bin* const bins = data_.root.bins;
  Bin* const flat = start_table(data_.root, out, cache_line);
  const auto offset_of = [&](int chunk) {
    return std::reduce(chunk_bytes_.begin(), chunk_bytes_.begin() + chunk,
                       cache_line + whole_lines(data_.root.size * sizeof(Bin)));
  };
  const auto write = streaming_ ? write_chunk<streaming_writer> : write_chunk<plain_writer>;
  std::atomic<int> taken = 0;
#pragma omp parallel num_threads(threads_)
  {
    const int thread = omp_get_thread_num();
#pragma omp for
    for (int chunk = 0; chunk < chunks_; ++chunk) {
      std::size_t bytes = 0;
      for (const Bin& bin : std::span(bins + start_of(chunk), bins + start_of(chunk + 1))) {
        bytes += bytes_of(bin);
        if (overlaps_ && bin.count > 0) overlaps_->mark(thread, bin.items, bytes_of(bin));
      }
      chunk_bytes_[chunk] = bytes > 0 ? whole_lines(bytes + short_array * sizeof(item)) : 0;
    }
    if (overlaps_) overlaps_->merge();
    for_my_chunks(chunks_, taken, [&](int chunk) {
      const int start = start_of(chunk);
      write({bins + start, bins + start_of(chunk + 1)}, flat + start,
            out.at<item>(offset_of(chunk)), out);
    });
  }
  return offset_of(chunks_);
}

void threaded_bins::read_back(mirror in) const {
  const Bin* const bins = data_.root.bins;
  std::atomic<int> taken = 0;
#pragma omp parallel num_threads(threads_)
  for_my_chunks(chunks_, taken, [&](int chunk) {
    const int start = start_of(chunk);
    read_chunk({bins + start, bins + start_of(chunk + 1)}, flat_bins(in) + start, in, streaming_);
  });
}

}  // namespace bench
