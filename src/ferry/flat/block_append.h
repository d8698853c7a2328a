#pragma once

#include <ferry/flat/vector.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

#ifdef __CUDACC__

namespace ferry {

/// The key of an item that goes into no bin.
inline constexpr unsigned no_bin = ~0U;

/// Appends a whole thread block's items to an array of bins, with one global atomic for each bin
/// that gets any. It pays when many threads append to the same bins. Declare it `__shared__`: it
/// takes 4 bytes for each of `Bins` bins. Bins from that index on work too, at the default speed.
///
///     __shared__ ferry::block_append<256> append;
///     append.push_back(histogram->bins, keys, values);
template <unsigned Bins>
class block_append {
 public:
  /// Appends each `values[i]` to bin `keys[i]`, unless that is `no_bin`. Every thread of the block
  /// must make the call. The more items each brings, the fewer atomics there are to an item.
  ///
  /// `bins` is an array of flat vectors, or a function from a key to a flat vector or a
  /// `counted_array`. Returns whether all of this thread's items fitted. Overflow is as for
  /// `flat_vector::push_back`.
  template <class Array, class Value, std::size_t Items>
  __device__ bool push_back(Array&& bins, const unsigned (&keys)[Items],
                            const Value (&values)[Items]) {
    const unsigned rank = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
    const unsigned threads = blockDim.x * blockDim.y * blockDim.z;
    for (unsigned key = rank; key < Bins; key += threads) counts_[key] = 0;
    __syncthreads();

    unsigned places[Items];
#pragma unroll
    for (std::size_t i = 0; i < Items; ++i)
      places[i] = keys[i] < Bins ? atomicAdd(&counts_[keys[i]], 1U) : 0;
    __syncthreads();

    // Each count becomes the index of the block's first item in that bin.
    for (unsigned key = rank; key < Bins; key += threads) {
      if (counts_[key] == 0) continue;
      auto&& bin = bin_at(bins, key);
      const std::size_t capacity = bin.capacity();
      const std::size_t first = bin.claim(counts_[key]);
      counts_[key] = first < capacity ? static_cast<unsigned>(first) : full;
    }
    __syncthreads();

    bool fitted = true;
#pragma unroll
    for (std::size_t i = 0; i < Items; ++i) {
      if (keys[i] == no_bin) continue;
      auto&& bin = bin_at(bins, keys[i]);
      if (keys[i] >= Bins) {
        fitted &= bin.push_back(values[i]);
      } else if (const unsigned first = counts_[keys[i]];
                 first != full && first + places[i] < bin.capacity()) {
        bin.data()[first + places[i]] = values[i];
      } else {
        fitted = false;
      }
    }
    __syncthreads();  // The next call may reuse the counts.
    return fitted;
  }

  /// The same for one item to a thread.
  template <class Array, class Value>
  __device__ bool push_back(Array&& bins, unsigned key, const Value& value) {
    const unsigned keys[] = {key};
    const Value values[] = {value};
    return push_back(bins, keys, values);
  }

 private:
  static constexpr unsigned full = ~0U;

  template <class Array>
  __device__ static decltype(auto) bin_at(Array& bins, unsigned key) {
    if constexpr (std::is_invocable_v<Array&, unsigned>) {
      return bins(key);
    } else {
      return bins[key];
    }
  }

  unsigned counts_[Bins];
};

/// A pointer and a count with a capacity, as a bin: `counted_array(bin.items.get(), bin.count,
/// 64)`.
template <class T, class Count>
class counted_array {
 public:
  __host__ __device__ counted_array(T* items, Count& count, std::size_t capacity)
      : items_(items), count_(count), capacity_(capacity) {}

  __device__ T* data() const { return items_; }
  __device__ std::size_t capacity() const { return capacity_; }
  __device__ std::size_t claim(unsigned count) const {
    return detail::claim_counted(count_, capacity_, count);
  }

  template <class Value>
  __device__ bool push_back(const Value& value) const {
    return ferry::push_back(items_, count_, capacity_, value);
  }

 private:
  T* items_;
  Count& count_;
  std::size_t capacity_;
};

}  // namespace ferry

#endif
