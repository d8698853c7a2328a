#pragma once

#include <ferry/base/function_ref.h>
#include <ferry/cuda/arena_map.h>
#include <ferry/cuda/buffer.h>
#include <ferry/cuda/memory.h>
#include <ferry/cuda/only.h>
#include <ferry/cuda/stream.h>
#include <ferry/host/image.h>
#include <ferry/pack/plan.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace ferry::detail {

/// An arena on a device and its pinned copy on the host, without their types. Move-only, and for
/// one thread at a time. `basic_device_arena` states the contracts.
///
///     objects  --- stage -->  pinned copy  --- send -->   device
///     objects  <-- unpack --  pinned copy  <-- fetch ---  device
class device_image {
 public:
  /// What only the device's side of an upload needs to know.
  struct target {
    order when = {};
    ferry::memory memory = {};
    std::size_t wave_bytes = 0;  ///< If not 0, there is no pinned copy.
  };

  /// Packs and sends any number of roots.
  device_image(std::span<const root> roots, settings options, const target& to);
  device_image(std::shared_ptr<const plan> planned, const target& to);

  /// Sends an arena as it is.
  device_image(const image& packed, const target& to);
  device_image(std::span<const std::byte> verified, const root_type& type, const target& to);

  std::byte* device() const;
  std::byte* host();
  std::uint64_t root_offset(std::uint32_t index = 0) const { return map().root_offset(index); }
  const root_type& type() const { return *type_; }
  spare spare_in(std::byte* base) const;
  statistics stats() const;

  void update(std::span<const root> roots, order when);
  void update(std::span<const root> roots, std::span<const host_part> parts, order when);
  bool grow(std::span<const root> roots, order when);

  /// Roots marked `read_only` are left alone.
  void download(std::span<const root> roots, order when);
  void download(std::span<const root> roots, std::span<const host_part> parts, order when);
  image download(order when);

  void stage(std::span<const root> roots);
  void send(order when);
  void fetch(order when);
  void unpack(std::span<const root> roots);

 private:
  using work_function = function_ref<void(passage&)>;

  void create(const target& to, work_function work);
  void perform(const char* what, order when, work_function work);

  const arena_map& map() const;
  const plan& planned(const char* what) const;
  void require_pinned_copy(const char* what) const;
  arena_ends ends() const { return {pinned_.data(), device_.data()}; }

  void adopt(passage& link, std::span<const std::byte> bytes);
  void replace(passage& link, arena_map next);
  void pack_to_device(passage& link, arena_map& with, pinned_buffer& pinned, std::byte* device,
                      bool is_new) const;
  void rewrite_pinned(const plan& from);
  void settle_tail();
  void send_pinned(passage& link);
  host_memory fetch_unpinned(order when);
  void read(std::span<const std::byte> bytes, std::span<const root> roots) const;

  arena_map map_;
  const root_type* type_ = nullptr;  ///< Of the first root.
  ferry::memory memory_;
  std::size_t wave_bytes_ = 0;
  device_block device_;
  pinned_buffer pinned_;
  cudaStream_t last_stream_ = nullptr;  ///< Of the last queued call.
  std::uint64_t copies_ = 0;
  bool has_tail_ = false;     ///< The pinned copy is current beyond `upload_end` too.
  bool is_fetching_ = false;  ///< A queued copy may still write to the pinned copy.
  bool is_exposed_ = false;   ///< The caller has a pointer into the pinned copy.
  bool is_captured_ = false;  ///< A CUDA graph has the addresses of both copies.
};

}  // namespace ferry::detail
