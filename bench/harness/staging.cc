#include "bench/harness/staging.h"

#include <ferry/cuda/check.h>
#include <ferry/cuda/device.h>
#include <ferry/cuda/pages.h>

#include <algorithm>
#include <cstring>
#include <new>

namespace bench {
namespace {

using ferry::detail::check;

void spoil(std::byte* bytes, std::size_t size) {
  constexpr std::size_t step = 1 << 20;
#pragma omp parallel for if (size > 16 * step)
  for (std::size_t at = 0; at < size; at += step) {
    std::memset(bytes + at, 0xA5, std::min(step, size - at));
  }
}

void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  if (to == from) return;
  check(cudaMemcpyAsync(to, from, bytes, kind, nullptr), "copying");
  check(cudaStreamSynchronize(nullptr), "waiting for a copy");
}

}  // namespace

std::shared_ptr<std::byte> host_pages(std::size_t bytes) {
  const std::size_t size = (bytes / ferry::detail::page_size + 1) * ferry::detail::page_size;
  std::byte* pages = ferry::detail::map_pages(size);
  if (!pages) throw std::bad_alloc();
  return {pages, [size](std::byte* mapped) { ferry::detail::unmap_pages(mapped, size); }};
}

staging::staging(std::size_t capacity) : mirror{}, capacity_(capacity) {
  if (ferry::has_device()) {
    pinned_ = ferry::detail::pinned_buffer(capacity);
    on_device_ = ferry::detail::device_buffer(capacity);
    host = pinned_.data();
    device = on_device_.data();
  } else {
    pageable_ = host_pages(capacity);
    host = device = pageable_.get();
  }
  spoil(host, capacity);
  send(capacity);
}

void staging::send(std::size_t bytes, std::size_t offset) const {
  copy(device + offset, host + offset, bytes, cudaMemcpyHostToDevice);
}

void staging::fetch(std::size_t bytes) const { copy(host, device, bytes, cudaMemcpyDeviceToHost); }

void staging::forget() const {
  if (host != device) spoil(host, capacity_);
}

}  // namespace bench
