#include <ferry/base/memory.h>
#include <ferry/cuda/buffer.h>
#include <ferry/cuda/check.h>
#include <ferry/cuda/pages.h>
#include <ferry/cuda/pool.h>
#include <ferry/format/encoding.h>
#include <ferry/walk/footprint.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <exception>
#include <string>

namespace ferry {
namespace detail {
namespace {

/// Rounds up by at most 3%, so that data which grows slowly keeps finding its old block.
std::size_t size_class(std::size_t size) {
  constexpr std::size_t unobtainable = std::size_t{1} << 62;
  size = std::clamp(size, page_size, unobtainable);
  const std::size_t step = std::clamp(std::bit_floor(size) / 32, page_size, std::size_t{16} << 20);
  return align_up(size, step);
}

/// Runs `action` on the block's device, unless cudaDeviceReset has ended its context.
template <class Action>
void in_context_of(const allocation& block, Action action) noexcept {
  try {
    const device_scope scope(block.context.device);
    if (device_context::current() == block.context) action();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the device is lost
  }
}

void free_device(const allocation& block) noexcept {
  if (process_is_exiting()) return;
  in_context_of(block, [&] { check(cudaFree(block.data), "freeing device memory"); });
}

void free_pinned(const allocation& block) noexcept {
  if (process_is_exiting()) return;
  if (block.event) {
    in_context_of(block, [&] {
      if (block.in_flight) cudaEventSynchronize(block.event);
      cudaEventDestroy(block.event);
    });
  }
  cudaPointerAttributes attributes{};
  const bool unpinned = cudaPointerGetAttributes(&attributes, block.data) == cudaSuccess &&
                        attributes.type == cudaMemoryTypeUnregistered;
  if (!unpinned && cudaHostUnregister(block.data) != cudaSuccess) cudaGetLastError();
  unmap_pages(block.data, block.mapped);
}

constinit pool device_pool(free_device, false);
constinit pool pinned_pool(free_pinned, true);  // Pinning takes longer than packing.

cudaError_t allocate_device(allocation& block) {
  return cudaMalloc(reinterpret_cast<void**>(&block.data), block.capacity);
}

cudaError_t allocate_pinned(allocation& block) {
  block.data = map_pages(block.mapped, block.capacity);
  if (!block.data) return cudaErrorMemoryAllocation;
  const cudaError_t status = cudaHostRegister(block.data, block.capacity, cudaHostRegisterPortable);
  if (status != cudaSuccess) unmap_pages(block.data, block.mapped);
  return status;
}

/// Makes a new block. Idle ones are given up before that is allowed to fail.
allocation allocate(cudaError_t (*attempt)(allocation&), pool& idle, allocation block,
                    std::size_t size, const char* kind) {
  cudaError_t status = attempt(block);
  if (status == cudaErrorMemoryAllocation && idle.clear()) {
    cudaGetLastError();
    status = attempt(block);
  }
  if (status != cudaSuccess) {
    throw_cuda_error(status, "allocating " + std::to_string(size) + " bytes of " + kind);
  }
  return block;
}

bool still_in_flight(allocation& block) {
  if (block.in_flight && cudaEventQuery(block.event) == cudaSuccess) block.in_flight = false;
  return block.in_flight;
}

}  // namespace

pinned_buffer::pinned_buffer(std::size_t size, std::size_t pinned, const device_context& current) {
  const allocation wanted{
      .capacity = size_class(pinned), .context = current, .mapped = size_class(size)};
  const auto idle = pinned_pool.take(wanted.capacity, [&](allocation& block) {
    return block.context == wanted.context && block.mapped >= size && !still_in_flight(block);
  });
  block_ = idle ? *idle : allocate(allocate_pinned, pinned_pool, wanted, pinned, "pinned memory");
  size_ = size;
  std::fill(data() + pinned, data() + std::min(size, block_.capacity), std::byte{0});
  if (idle && size > block_.capacity) {
    madvise(data() + block_.capacity, block_.mapped - block_.capacity, MADV_DONTNEED);
  }
}

pinned_buffer::~pinned_buffer() {
  if (data()) pinned_pool.give(block_);
}

void pinned_buffer::hold_until_done(cudaStream_t stream) {
  cudaError_t status = cudaSuccess;
  if (!block_.event) status = cudaEventCreateWithFlags(&block_.event, cudaEventDisableTiming);
  if (status == cudaSuccess) status = cudaEventRecord(block_.event, stream);
  if (status != cudaSuccess) {
    cudaStreamSynchronize(stream);  // Nothing else protects the copy that is under way.
    throw_cuda_error(status, "recording an event");
  }
  block_.in_flight = true;
}

bool pinned_buffer::in_flight() { return still_in_flight(block_); }

void pinned_buffer::wait() {
  if (block_.in_flight) check(cudaEventSynchronize(block_.event), "waiting for a copy");
  block_.in_flight = false;
}

// Delegating to the default constructor makes the destructor run if the body throws.
device_buffer::device_buffer(std::size_t size) : device_buffer() {
  // Room for a few small arenas in turn, so that only some have to wait for the device.
  const std::size_t room = std::clamp<std::size_t>(size, 4 << 10, 32 << 10) * 4;
  const allocation wanted{.capacity = size_class(std::max(size, room)),
                          .context = device_context::current()};
  const auto idle = device_pool.take(
      wanted.capacity, [&](const allocation& block) { return block.context == wanted.context; });
  block_ = idle ? *idle : allocate(allocate_device, device_pool, wanted, size, "device memory");
  share_between_streams();
  if (size > block_.capacity - block_.used) {
    check(cudaDeviceSynchronize(), "waiting for the device");
    block_.used = 0;
  }
  start_ = block_.used;
  size_ = size;
  block_.used += align_up(size, device_alignment);
}

device_buffer::device_buffer(std::size_t size, cudaStream_t stream) {
  const allocation wanted{.capacity = size_class(size), .context = device_context::current()};
  // Unlike the handle, the id is never reused and names one thread's stream.
  unsigned long long id = 0;
  check(cudaStreamGetId(stream, &id), "identifying the stream");
  const auto idle = device_pool.take(wanted.capacity, [&](const allocation& block) {
    return block.context == wanted.context && block.stream_id == id;
  });
  block_ = idle ? *idle : allocate(allocate_device, device_pool, wanted, size, "device memory");
  block_.stream_id = id;
  block_.used = std::max<std::size_t>(block_.used, align_up(size, device_alignment));
  size_ = size;
}

device_buffer::~device_buffer() {
  if (data()) device_pool.give(block_);
}

}  // namespace detail

void release_caches() noexcept {
  detail::device_pool.clear();
  detail::pinned_pool.clear();
  detail::footprint::release();
  detail::release_host_memory();
}

std::size_t set_cache_limit(std::size_t bytes) noexcept {
  detail::pinned_pool.set_limit(bytes);
  return detail::device_pool.set_limit(bytes);
}

}  // namespace ferry
