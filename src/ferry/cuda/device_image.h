#pragma once

#include <ferry/cuda/buffer.h>
#include <ferry/cuda/memory.h>
#include <ferry/cuda/stream.h>
#include <ferry/host/image.h>
#include <ferry/pack/plan.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace ferry::detail {

/// An arena on a device and its pinned copy on the host, without their types. Move-only, and for
/// one thread at a time.
///
///     objects  -- stage -->  pinned copy  -- send -->   device
///     objects  <-- unpack -- pinned copy  <-- fetch --  device
class device_image {
 public:
  /// What only the device's side of an upload needs to know.
  struct target {
    order when = {};
    ferry::memory memory = {};
    std::size_t wave_bytes = 0;
  };

  /// Packs and sends any number of roots.
  device_image(std::span<const root> roots, settings options, const target& to);
  device_image(std::shared_ptr<const plan> planned, const target& to);

  /// Sends an arena as it is.
  device_image(const image& packed, const target& to);
  device_image(std::span<const std::byte> verified, const root_type& type, const target& to);

  std::byte* device() const { return device_.data(); }
  std::uint64_t root_offset(std::uint32_t index = 0) const;
  const root_type& type() const { return *type_; }
  spare spare_in(std::byte* base) const;
  statistics stats() const;

  /// `stage` and `send`, with a new placement if the shape has changed.
  void update(std::span<const root> roots, order when);

  /// `fetch` and `unpack`. Roots marked `read_only` are left alone.
  void download(std::span<const root> roots, order when);
  image download(order when);

  void send(order when);
  void fetch(order when);

  /// Waits for a queued `fetch`.
  void unpack(std::span<const root> roots);

 private:
  void replace(std::shared_ptr<const plan> next, order when);
  void adopt(std::span<const std::byte> bytes, const target& to);
  void copy(std::byte* to, const std::byte* from, std::size_t size, cudaMemcpyKind kind, order when);
  void zero_tail(std::byte* device, const regions& parts, order when);
  void finish(order when);

  std::shared_ptr<const plan> plan_;  ///< Null for an arena that was opened.
  const root_type* type_ = nullptr;   ///< Of the first root.
  regions regions_;
  std::uint64_t opened_root_ = 0;
  ferry::memory memory_;
  device_block device_;
  pinned_buffer pinned_;
  std::uint64_t copies_ = 0;
};

}  // namespace ferry::detail
