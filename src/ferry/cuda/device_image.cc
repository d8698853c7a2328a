#include <ferry/base/out_of_memory.h>
#include <ferry/base/threaded_bytes.h>
#include <ferry/cuda/device_image.h>
#include <ferry/cuda/trace.h>
#include <ferry/format/error.h>

#include <cstdint>

namespace ferry::detail {

/// Runs the work of any later call, on the arena's device and after its earlier calls.
void device_image::perform(const char* what, order when, work_function work) {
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

const arena_map& device_image::map() const {
  if (map_.is_empty())
    throw error("arena", "it was moved away", "use the one that it was moved to");
  return map_;
}

const plan& device_image::planned(const char* what) const {
  if (map().plan()) return *map_.plan();
  throw error(what, "this arena came from open or load, and has no plan of host objects",
              "call update(object) first, or edit the arena through host()");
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

spare device_image::spare_in(std::byte* base) const { return spare_at(base, map().regions()); }

statistics device_image::stats() const { return map().regions().stats(copies_); }

/// Zeroes what packing leaves out of the pinned copy, before anything reads it. A graph may have
/// fetched into it unseen.
void device_image::settle_tail() {
  if (has_tail_ || (is_captured_ && !is_exposed_)) return;
  const regions& parts = map_.regions();
  zero_on_threads({pinned_.data() + parts.upload_end, pinned_.data() + parts.download_end},
                  map_.threads());
  has_tail_ = true;
}

}  // namespace ferry::detail
