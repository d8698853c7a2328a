#include <ferry/cuda/check.h>
#include <ferry/cuda/device_image.h>
#include <ferry/unpack/read_back.h>
#include <ferry/walk/out_of_memory.h>
#include <ferry/walk/reader.h>

#include <cstring>

namespace ferry::detail {

device_image::device_image(std::span<const root> roots, settings options, const target& to)
    : type_(roots.empty() ? nullptr : roots[0].type), memory_(to.memory) {
  reporting_exhaustion("upload", [&] { replace(std::make_shared<const plan>(roots, std::move(options)), to.when); });
}

device_image::device_image(std::shared_ptr<const plan> planned, const target& to)
    : type_(planned->roots().empty() ? nullptr : planned->roots()[0].type), memory_(to.memory) {
  replace(std::move(planned), to.when);
}

device_image::device_image(const image& packed, const target& to)
    : plan_(packed.plan()), type_(plan_->roots()[0].type), regions_(plan_->regions()), memory_(to.memory) {
  adopt(packed.bytes(), to);
}

device_image::device_image(std::span<const std::byte> verified, const root_type& type, const target& to)
    : type_(&type), memory_(to.memory) {
  const auto head = load<header>(verified.data());
  regions_.spare = head.spare;
  regions_.upload_end = regions_.download_end = regions_.size = head.size;
  regions_.alignment = head.alignment;
  opened_root_ = head.root;
  adopt(verified, to);
}

void device_image::adopt(std::span<const std::byte> bytes, const target& to) {
  device_ = device_block(memory_, regions_.size, regions_.alignment, to.when);
  pinned_ = pinned_buffer(regions_.size);
  std::memcpy(pinned_.data(), bytes.data(), bytes.size());
  copy(device(), pinned_.data(), bytes.size(), cudaMemcpyHostToDevice, to.when);
  finish(to.when);
}

void device_image::replace(std::shared_ptr<const plan> next, order when) {
  const regions& parts = next->regions();
  device_block block(memory_, parts.size, parts.alignment, when);
  pinned_buffer pinned(parts.size);
  next->write(pinned.data(), reinterpret_cast<std::uintptr_t>(block.data()));
  zero_tail(block.data(), parts, when);
  copy(block.data(), pinned.data(), parts.upload_end, cudaMemcpyHostToDevice, when);
  regions_ = parts;
  plan_ = std::move(next);
  device_ = std::move(block);
  pinned_ = std::move(pinned);
  finish(when);
}

std::uint64_t device_image::root_offset(std::uint32_t index) const {
  return plan_ ? plan_->root_offset(index) : opened_root_;
}

spare device_image::spare_in(std::byte* base) const { return spare_at(base, *plan_); }

statistics device_image::stats() const {
  return {regions_.blocks, regions_.size, regions_.upload_end,
          regions_.download_end - regions_.download_begin, copies_};
}

void device_image::update(std::span<const root> roots, order when) {
  if (!plan_->matches(roots)) return replace(std::make_shared<const plan>(roots, plan_->settings()), when);
  pinned_.wait();
  plan_->write(pinned_.data(), reinterpret_cast<std::uintptr_t>(device()));
  send(when);
}

void device_image::download(std::span<const root> roots, order when) {
  fetch(when);
  unpack(roots);
}

image device_image::download(order when) {
  fetch(when);
  image result(plan_);
  std::memcpy(result.bytes().data(), pinned_.data(), regions_.download_end);
  return result;
}

void device_image::send(order when) {
  if (when.how == order::whole_device) check(cudaDeviceSynchronize(), "waiting for the device");
  zero_tail(device(), regions_, when);
  copy(device(), pinned_.data(), regions_.upload_end, cudaMemcpyHostToDevice, when);
  finish(when);
}

void device_image::fetch(order when) {
  if (when.how == order::whole_device) check(cudaDeviceSynchronize(), "waiting for the device");
  const std::uint64_t first = regions_.download_begin;
  copy(pinned_.data() + first, device() + first, regions_.download_end - first, cudaMemcpyDeviceToHost, when);
  finish(when);
}

void device_image::unpack(std::span<const root> roots) {
  pinned_.wait();
  if (!plan_) return read_whole(pinned_.bytes(), roots[0], {.trust_opaque = true});
  read_back(*plan_, pinned_.bytes(), roots, reinterpret_cast<std::uintptr_t>(device()));
}

void device_image::zero_tail(std::byte* device, const regions& parts, order when) {
  if (parts.size == parts.upload_end) return;
  check(cudaMemsetAsync(device + parts.upload_end, 0, parts.size - parts.upload_end, when.stream), "upload");
}

void device_image::copy(std::byte* to, const std::byte* from, std::size_t size, cudaMemcpyKind kind, order when) {
  check(when.how == order::whole_device ? cudaMemcpy(to, from, size, kind)
                                        : cudaMemcpyAsync(to, from, size, kind, when.stream), "copying");
  ++copies_;
}

void device_image::finish(order when) {
  if (when.how == order::blocking) check(cudaStreamSynchronize(when.stream), "waiting for the stream");
  if (when.how == order::queued) pinned_.hold_until_done(when.stream);
}

}  // namespace ferry::detail
