#include <ferry/cuda/pages.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <exception>
#include <thread>

namespace ferry::detail {
namespace {

constexpr std::size_t huge_page_size = std::size_t{2} << 20;

std::byte* map(std::size_t size, bool all_used) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | (all_used ? 0 : MAP_NORESERVE);
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, flags, -1, 0);
  return pages == MAP_FAILED ? nullptr : static_cast<std::byte*>(pages);
}

/// The kernel zeroes a page on its first touch, which is most of the cost of pinning.
void touch(std::byte* pages, std::size_t size) {
  constexpr std::size_t least_share = 4 * huge_page_size;
  // A jthread from GCC 16 would not link with the libstdc++ of nvcc's older host compiler.
  std::array<std::thread, 16> threads;
  const std::size_t count = std::min(
      {threads.size(), std::size_t{std::thread::hardware_concurrency()}, size / least_share});
  try {
    for (std::size_t i = 0; i < count; ++i) {
      threads[i] = std::thread([=] {
        const std::size_t end = size / count * (i + 1);
        for (std::size_t at = size / count * i; at < end; at += page_size) pages[at] = {};
      });
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): pinning touches the rest
  }
  for (std::thread& next : threads) {
    if (next.joinable()) next.join();
  }
}

}  // namespace

std::byte* map_pages(std::size_t size, std::size_t used) noexcept {
  if (used < huge_page_size) return map(size, used == size);
  std::byte* const mapping = map(size + huge_page_size, used == size);
  if (!mapping) return nullptr;
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(mapping) % huge_page_size;
  std::byte* const pages = mapping + lead;
  if (lead > 0) munmap(mapping, lead);
  munmap(pages + size, huge_page_size - lead);
  madvise(pages, used, MADV_HUGEPAGE);
  touch(pages, used);
  return pages;
}

void unmap_pages(std::byte* pages, std::size_t size) noexcept { munmap(pages, size); }

}  // namespace ferry::detail
