#include <ferry/cuda/device_image.h>
#include <ferry/cuda/partial.h>
#include <ferry/cuda/trace.h>
#include <ferry/cuda/waves.h>
#include <ferry/host/context.h>
#include <ferry/unpack/read_back.h>
#include <ferry/walk/out_of_memory.h>
#include <ferry/walk/parallel.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace ferry::detail {
namespace {

std::uintptr_t address_of(const std::byte* device) {
  return reinterpret_cast<std::uintptr_t>(device);
}

unsigned threads_of(const arena_map& map) { return thread_count(map.settings().threads); }

void zero_on_threads(std::span<std::byte> bytes, unsigned threads) {
  run_ranges(threads, bytes.size(), 1 << 20, [&](std::size_t first, std::size_t last) {
    std::memset(bytes.data() + first, 0, last - first);
  });
}

arena_map map_of(std::span<const root> roots, settings options) {
  const trace range("walk");
  return arena_map(std::make_shared<const plan>(roots, std::move(options)));
}

void write(const plan& from, arena_ends ends) {
  const trace range("write");
  from.write(ends.host, address_of(ends.device));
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
template <class Work>
void device_image::create(const target& to, Work work) {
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

/// Runs the work of any later call, on the arena's device and after its earlier calls.
template <class Work>
void device_image::perform(const char* what, order when, Work work) {
  const trace range(what);
  map();
  reporting_exhaustion(what, [&] {
    const context_scope scope(device_.context());
    passage link(what, when, copies_);
    const bool is_queued = when.how == order::queued;
    if (!is_queued || link.is_captured() || when.stream != last_stream_) pinned_.wait();
    if (link.is_captured()) {
      require_pinned_copy("a CUDA graph");
      settle_tail();
      is_captured_ = true;
      device_.share_between_streams();
    } else if (is_queued) {
      device_.used_on(last_stream_ = when.stream);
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
  if (!packed.plan())
    throw error("upload", "the arena was moved away", "pass the one that it was moved to");
  map_ = arena_map(packed.plan());
  type_ = packed.plan()->roots()[0].type;
  create(to, [&](passage& link) { adopt(link, packed.bytes()); });
}

device_image::device_image(std::span<const std::byte> verified, const root_type& type,
                           const target& to)
    : type_(&type) {
  create(to, [&](passage& link) {
    map_ = arena_map(verified);
    adopt(link, verified);
  });
}

const arena_map& device_image::map() const {
  if (map_.is_empty())
    throw error("arena", "it was moved away", "use the one that it was moved to");
  return map_;
}

const plan& device_image::planned(const char* what) const {
  if (map().plan()) return *map_.plan();
  throw error(what, "this arena came from open or load, and has no plan of host objects",
              "use download(object), or fetch() and host(), or update(object) first");
}

void device_image::require_pinned_copy(const char* what) const {
  map();
  if (wave_bytes_ == 0) return;
  throw error(what, "it needs the arena's pinned copy, which ferry::overlap leaves out",
              "upload without ferry::overlap");
}

std::byte* device_image::device() const {
  map();
  return device_.data();
}

std::byte* device_image::host() {
  require_pinned_copy("host()");
  pinned_.wait();
  settle_tail();
  has_tail_ = is_exposed_ = true;
  return pinned_.data();
}

spare device_image::spare_in(std::byte* base) const {
  const std::uint64_t offset = map().regions().spare;
  if (offset == 0)
    throw error("arena", "it has no spare region", "pass ferry::options{.spare = bytes}");
  return spare(reinterpret_cast<spare_header*>(base + offset));
}

statistics device_image::stats() const {
  const regions& parts = map().regions();
  return {parts.blocks, parts.size, parts.upload_end, parts.download_end - parts.download_begin,
          copies_};
}

void device_image::adopt(passage& link, std::span<const std::byte> bytes) {
  const regions& parts = map_.regions();
  device_ = device_block(memory_, parts.size, parts.alignment, link.when());
  if (wave_bytes_ != 0) {
    const std::uint64_t end = map_.edited_end(bytes.data());
    link.zero(device_.data(), strip::of({end, parts.size}));
    send_in_waves(link, bytes.first(end), device_.data(), wave_bytes_, threads_of(map_));
    return map_.zero_outputs(link, device_.data(), end);
  }
  pinned_ = pinned_buffer(parts.size, parts.download_end);
  copy_on_threads(pinned_.data(), bytes.first(parts.download_end), threads_of(map_));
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
    return send_pinned(link);
  }
  if (is_captured_)
    throw_new_outline("update", "a CUDA graph has its addresses: upload anew, and capture again");

  const regions& parts = next.regions();
  device_block block =
      stays ? device_block() : device_block(memory_, parts.size, parts.alignment, link.when());
  pinned_buffer pinned =
      wave_bytes_ != 0 ? pinned_buffer() : pinned_buffer(parts.size, parts.download_end);
  try {
    pack_to_device(link, next, pinned, stays ? device_.data() : block.data(), is_new);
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
                                  std::byte* device, bool is_new) {
  if (wave_bytes_ == 0) write(*with.plan(), {pinned.data(), device});
  if (!is_new) link.follow_kernels();
  if (wave_bytes_ == 0) return with.send(link, {pinned.data(), device}, provenance::packed);
  pack_in_waves(link, *with.plan(), device, wave_bytes_);
  link.zero(device, strip::of({with.regions().upload_end, with.regions().size}));
}

void device_image::rewrite_pinned(const plan& from) {
  pinned_.wait();
  write(from, ends());
  has_tail_ = false;
  if (is_exposed_) settle_tail();
}

/// Zeroes what packing leaves out of the pinned copy, before anything reads it. A graph may have
/// fetched into it unseen.
void device_image::settle_tail() {
  if (has_tail_ || (is_captured_ && !is_exposed_)) return;
  const regions& parts = map_.regions();
  zero_on_threads({pinned_.data() + parts.upload_end, pinned_.data() + parts.download_end},
                  threads_of(map_));
  has_tail_ = true;
}

void device_image::send_pinned(passage& link) {
  if (std::exchange(is_fetching_, false)) pinned_.wait();  // Its sizes say what to send.
  const bool is_edited = link.is_captured() ? is_exposed_ : has_tail_;
  link.follow_kernels();
  map_.send(link, ends(), is_edited ? provenance::edited : provenance::packed);
}

void device_image::update(std::span<const root> roots, order when) {
  perform("update", when, [&](passage& link) {
    if (!map_.plan() || !map_.plan()->matches(roots))
      return replace(link, map_of(roots, map_.settings()));
    if (wave_bytes_ != 0) return pack_to_device(link, map_, pinned_, device_.data(), false);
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
    if (planned("stage").matches(roots)) return rewrite_pinned(*map_.plan());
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
    zero_on_threads({bytes.data() + parts.download_end, bytes.data() + parts.size},
                    threads_of(map_));
    link.follow_kernels();
    fetch_in_waves(link, {bytes.data(), parts.download_end}, device_.data(), wave_bytes_,
                   threads_of(map_));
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
  reporting_exhaustion("download", [&] {
    if (map_.plan()) return read_back(*map_.plan(), bytes, roots, address_of(device_.data()));
    check_needs_no_context(*type_);
    read_whole(bytes, roots[0], {.trust_opaque = true});  // `open` has allowed them, if it has any.
  });
}

void device_image::download(std::span<const root> roots, order when) {
  if (wave_bytes_ != 0) return read({fetch_unpinned(when).data(), map_.regions().size}, roots);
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
  const regions& parts = planned("download()").regions();
  image result(map_.plan());
  perform("download", when, [&](passage& link) {
    const std::span<std::byte> fetched = result.bytes().first(parts.download_end);
    zero_on_threads(result.bytes().subspan(parts.download_end), threads_of(map_));
    link.follow_kernels();
    if (wave_bytes_ != 0)
      return fetch_in_waves(link, fetched, device_.data(), wave_bytes_, threads_of(map_));
    link.copy(ends(), std::array{strip::of({parts.download_begin, parts.download_end})},
              cudaMemcpyDeviceToHost);
    link.wait();
    has_tail_ = true;
    copy_on_threads(fetched.data(), pinned_.bytes().first(fetched.size()), threads_of(map_));
  });
  return result;
}

}  // namespace ferry::detail
