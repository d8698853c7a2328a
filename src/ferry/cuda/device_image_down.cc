// From the device to host objects.

#include <ferry/base/threaded_bytes.h>
#include <ferry/cuda/device_image.h>
#include <ferry/cuda/partial.h>
#include <ferry/cuda/trace.h>
#include <ferry/cuda/waves.h>

#include <array>
#include <utility>

namespace ferry::detail {

void device_image::fetch(order when) {
  require_pinned_copy(when.how == order::queued ? "an asynchronous download" : "fetch");
  perform("download", when, [&](passage& link) {
    link.follow_kernels();
    map_.fetch(link, ends());
    is_fetching_ = when.how == order::queued;
    has_tail_ = true;
  });
}

/// Read-back also reads the input's links and sizes, which only the device still has.
host_memory device_image::fetch_unpinned(order when) {
  host_memory bytes;
  perform("download", when, [&](passage& link) {
    const regions& parts = map_.regions();
    bytes = host_memory(parts.size, parts.alignment);
    zero_on_threads({bytes.data() + parts.download_end, bytes.data() + parts.size}, map_.threads());
    link.follow_kernels();
    fetch_in_waves(link, {bytes.data(), parts.download_end}, device_.data(), wave_bytes_,
                   map_.threads());
  });
  return bytes;
}

void device_image::unpack(std::span<const root> roots) {
  require_pinned_copy("unpack");
  pinned_.wait();
  settle_tail();
  read(pinned_.bytes(), roots);
}

void device_image::read(std::span<const std::byte> bytes, std::span<const root> roots) const {
  const trace range("read back");
  read_image(map_.plan().get(), bytes, roots, reinterpret_cast<std::uintptr_t>(device_.data()));
}

void device_image::download(std::span<const root> roots, order when) {
  if (wave_bytes_ != 0) {
    read({fetch_unpinned(when).data(), map_.regions().size}, roots);
    return;
  }
  fetch(when);
  unpack(roots);
}

void device_image::download(std::span<const root> roots, std::span<const host_part> parts,
                            order when) {
  require_pinned_copy("ferry::only");
  perform("download", when, [&](passage& link) {
    const plan& from = planned("ferry::only");
    picks chosen = find_picks(from, roots, parts);
    settle_tail();
    read_picks(link, from, std::move(chosen), ends());
  });
}

image device_image::download(order when) {
  const regions& parts = map().regions();
  image result = map_.plan() ? image(map_.plan()) : image(*type_, parts, root_offset());
  perform("download", when, [&](passage& link) {
    const std::span<std::byte> fetched = result.bytes().first(parts.download_end);
    zero_on_threads(result.bytes().subspan(parts.download_end), map_.threads());
    link.follow_kernels();
    if (wave_bytes_ != 0) {
      fetch_in_waves(link, fetched, device_.data(), wave_bytes_, map_.threads());
      return;
    }
    link.copy(ends(), std::array{strip::of({parts.download_begin, parts.download_end})},
              cudaMemcpyDeviceToHost);
    link.wait();
    has_tail_ = true;
    copy_on_threads(fetched.data(), pinned_.bytes().first(fetched.size()), map_.threads());
  });
  return result;
}

}  // namespace ferry::detail
