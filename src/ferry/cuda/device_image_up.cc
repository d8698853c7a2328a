// From host objects to the device.

#include <ferry/base/out_of_memory.h>
#include <ferry/base/threaded_bytes.h>
#include <ferry/cuda/device_image.h>
#include <ferry/cuda/partial.h>
#include <ferry/cuda/trace.h>
#include <ferry/cuda/waves.h>
#include <ferry/verify/verify.h>

#include <algorithm>
#include <utility>

namespace ferry::detail {
namespace {

arena_map map_of(std::span<const root> roots, settings options) {
  const trace range("walk");
  return arena_map(std::make_shared<const plan>(roots, std::move(options)));
}

void write(const plan& from, arena_ends ends) {
  const trace range("write");
  from.write(ends.host, reinterpret_cast<std::uintptr_t>(ends.device));
}

bool asks_for_more(const settings& wanted, const plan& now) {
  return wanted.spare > now.settings().spare ||
         std::ranges::any_of(wanted.demands, [&](settings::demand next) {
           return next.capacity > now.records()[next.record].capacity();
         });
}

[[noreturn]] void throw_new_outline(const char* what, const char* remedy) {
  throw error(what, "the object no longer has the arena's size and shape", remedy);
}

}  // namespace

/// Runs the work of a constructor, on the current device.
void device_image::create(const target& to, work_function work) {
  const trace range("upload");
  memory_ = to.memory;
  wave_bytes_ = to.wave_bytes;
  last_stream_ = to.when.stream;
  reporting_exhaustion("upload", [&] {
    passage link("upload", to.when, copies_);
    if (link.is_captured()) {
      throw error("upload", "a CUDA graph cannot make an arena",
                  "upload before the capture, and capture update_async or send_async");
    }
    work(link);
    link.finish(pinned_);
  });
}

device_image::device_image(std::span<const root> roots, settings options, const target& to)
    : type_(roots.empty() ? nullptr : roots[0].type) {
  create(to, [&](passage& link) { replace(link, map_of(roots, std::move(options))); });
}

device_image::device_image(std::shared_ptr<const plan> planned, const target& to)
    : type_(planned->roots().empty() ? nullptr : planned->roots()[0].type) {
  create(to, [&](passage& link) { replace(link, arena_map(std::move(planned))); });
}

device_image::device_image(const image& packed, const target& to) {
  const std::span<const std::byte> bytes = packed.bytes();
  if (bytes.data() == nullptr)
    throw error("upload", "the arena was moved away", "pass the one that it was moved to");
  type_ = &packed.type();
  // Without a plan, the header says what to send, and a kernel may have written to that.
  if (!packed.plan()) verify_blocks(bytes, *type_, {.trust_opaque = true});
  create(to, [&](passage& link) {
    map_ = packed.plan() ? arena_map(packed.plan()) : arena_map(bytes);
    adopt(link, bytes);
  });
}

device_image::device_image(std::span<const std::byte> verified, const root_type& type,
                           const target& to)
    : type_(&type) {
  create(to, [&](passage& link) {
    map_ = arena_map(verified);
    adopt(link, verified);
  });
}

void device_image::adopt(passage& link, std::span<const std::byte> bytes) {
  const regions& parts = map_.regions();
  device_ = device_block(memory_, parts.size, parts.alignment, link.when());
  if (wave_bytes_ != 0) {
    const std::uint64_t end = map_.edited_end(bytes.data());
    link.zero(device_.data(), strip::of({end, parts.size}));
    send_in_waves(link, bytes.first(end), device_.data(), wave_bytes_, map_.threads());
    map_.zero_outputs(link, device_.data(), end);
    return;
  }
  pinned_ = pinned_buffer(parts.size, parts.download_end);
  copy_on_threads(pinned_.data(), bytes.first(parts.download_end), map_.threads());
  has_tail_ = true;
  map_.send(link, ends(), provenance::edited);
}

/// Sends the objects of a new plan. The old arena stays whole until they are on their way.
void device_image::replace(passage& link, arena_map next) {
  const bool is_new = map_.is_empty();
  const bool stays = !is_new && map_.has_outline_of(next);
  if (stays && (is_exposed_ || is_captured_)) {
    rewrite_pinned(*next.plan());
    map_ = std::move(next);
    send_pinned(link);
    return;
  }
  if (is_captured_)
    throw_new_outline("update", "a CUDA graph has its addresses: upload anew, and capture again");

  const regions& parts = next.regions();
  device_block block =
      stays ? device_block() : device_block(memory_, parts.size, parts.alignment, link.when());
  const device_block& place = stays ? device_ : block;
  pinned_buffer pinned = wave_bytes_ != 0
                             ? pinned_buffer()
                             : pinned_buffer(parts.size, parts.download_end, place.context());
  try {
    pack_to_device(link, next, pinned, place.data(), is_new);
    // The old memory may go back to its pool once this returns.
    if (!is_new && link.when().how == order::blocking) device_.used_on(link.when().stream);
  } catch (...) {
    link.abandon();
    throw;
  }
  if (!stays) device_ = std::move(block);
  pinned_ = std::move(pinned);
  map_ = std::move(next);
  has_tail_ = is_exposed_ = false;
}

void device_image::pack_to_device(passage& link, arena_map& with, pinned_buffer& pinned,
                                  std::byte* device, bool is_new) const {
  if (wave_bytes_ == 0) write(*with.plan(), {pinned.data(), device});
  if (!is_new) link.follow_kernels();
  if (wave_bytes_ == 0) {
    with.send(link, {pinned.data(), device}, provenance::packed);
    return;
  }
  pack_in_waves(link, *with.plan(), device, wave_bytes_);
  link.zero(device, strip::of({with.regions().upload_end, with.regions().size}));
}

void device_image::rewrite_pinned(const plan& from) {
  pinned_.wait();
  write(from, ends());
  has_tail_ = false;
  if (is_exposed_) settle_tail();
}

void device_image::send_pinned(passage& link) {
  if (std::exchange(is_fetching_, false)) pinned_.wait();  // Its sizes say what to send.
  const bool is_edited = link.is_captured() ? is_exposed_ : has_tail_;
  link.follow_kernels();
  map_.send(link, ends(), is_edited ? provenance::edited : provenance::packed);
}

void device_image::update(std::span<const root> roots, order when) {
  perform("update", when, [&](passage& link) {
    if (!map_.plan() || !map_.plan()->matches(roots)) {
      replace(link, map_of(roots, map_.settings()));
      return;
    }
    if (wave_bytes_ != 0) {
      pack_to_device(link, map_, pinned_, device_.data(), false);
      return;
    }
    rewrite_pinned(*map_.plan());
    send_pinned(link);
  });
}

void device_image::update(std::span<const root> roots, std::span<const host_part> parts,
                          order when) {
  require_pinned_copy("ferry::only");
  perform("update", when, [&](passage& link) {
    const plan& from = planned("ferry::only");
    const picks chosen = find_picks(from, roots, parts);
    pinned_.wait();
    settle_tail();
    send_picks(link, from, chosen, ends());
  });
}

bool device_image::grow(std::span<const root> roots, order when) {
  if (!map().plan()) return false;
  const host_memory unpinned = wave_bytes_ != 0 ? fetch_unpinned(when) : host_memory();
  bool has_grown = false;
  perform("grow", when, [&](passage& link) {
    const std::byte* const bytes = wave_bytes_ != 0 ? unpinned.data() : pinned_.data();
    settings enough = map_.plan()->enough_for({bytes, map_.regions().size});
    has_grown = asks_for_more(enough, *map_.plan());
    if (has_grown) replace(link, map_of(roots, std::move(enough)));
  });
  return has_grown;
}

void device_image::stage(std::span<const root> roots) {
  require_pinned_copy("stage");
  const trace range("stage");
  reporting_exhaustion("stage", [&] {
    if (planned("stage").matches(roots)) {
      rewrite_pinned(*map_.plan());
      return;
    }
    arena_map next = map_of(roots, map_.settings());
    if (!map_.has_outline_of(next)) throw_new_outline("stage", "call update, or upload anew");
    rewrite_pinned(*next.plan());
    map_ = std::move(next);
  });
}

void device_image::send(order when) {
  require_pinned_copy("send");
  perform("send", when, [&](passage& link) { send_pinned(link); });
}

}  // namespace ferry::detail
