#include "bench/baselines/overlap_check.h"

#include <cstdlib>
#include <new>

namespace bench {

overlap_check::overlap_check(int threads)
    : threads_(threads),
      words_(static_cast<std::uint64_t*>(std::calloc(threads * slots * page_words, 8)), std::free) {
  if (!words_) throw std::bad_alloc();
}

void overlap_check::merge() {
  constexpr std::size_t slice = 256;
  std::uint64_t twice = 0;
#pragma omp for nowait
  for (std::size_t start = 0; start < page_words; start += slice) {
    for (std::size_t slot = 0; slot < slots; ++slot) {
      if (keys_[slot].load(std::memory_order_relaxed) == 0) continue;
      std::array<std::uint64_t, slice> once{};
      for (int thread = 0; thread < threads_; ++thread) {
        std::uint64_t* words = page(thread, slot) + start;
#pragma omp simd reduction(| : twice)
        for (std::size_t i = 0; i < slice; ++i) {
          twice |= once[i] & words[i];
          once[i] |= words[i];
          words[i] = 0;
        }
      }
    }
  }
  if (twice) found_ = true;
}

}  // namespace bench
