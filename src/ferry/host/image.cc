#include <ferry/base/out_of_memory.h>
#include <ferry/base/threaded_bytes.h>
#include <ferry/format/error.h>
#include <ferry/host/context.h>
#include <ferry/host/image.h>
#include <ferry/unpack/read_back.h>

#include <utility>

namespace ferry::detail {

image::image(std::shared_ptr<const detail::plan> plan)
    : plan_(std::move(plan)), regions_(plan_->regions()) {
  if (!plan_->roots().empty()) {
    type_ = plan_->roots()[0].type;
    root_offset_ = plan_->root_offset();
  }
  allocate();
}

image::image(const root_type& type, const detail::regions& parts, std::uint64_t root_offset)
    : type_(&type), regions_(parts), root_offset_(root_offset) {
  allocate();
}

image::image(std::span<const root> roots, settings options)
    : image(reporting_exhaustion("pack", [&] {
        return std::make_shared<const detail::plan>(roots, std::move(options));
      })) {
  write();
}

void image::allocate() {
  memory_ =
      reporting_exhaustion("pack", [&] { return host_memory(regions_.size, regions_.alignment); });
}

void image::write() const {
  reporting_exhaustion("pack", [&] { plan_->write(memory_.data()); });
  zero_on_threads(bytes().subspan(regions_.upload_end), plan_->brief_records().threads);
}

void read_image(const plan* from, std::span<const std::byte> bytes, std::span<const root> roots,
                std::uintptr_t device_address) {
  if (from != nullptr) return read_back(*from, bytes, roots, device_address);
  reporting_exhaustion("read-back", [&] { check_needs_no_context(*roots[0].type); });
  read_whole(bytes, roots[0], {.trust_opaque = true});  // `open` has allowed them, if it has any.
}

spare spare_at(std::byte* base, const regions& parts) {
  if (parts.spare == 0)
    throw error("arena", "it has no spare region", "pass ferry::options{.spare = bytes}");
  return spare(reinterpret_cast<spare_header*>(base + parts.spare));
}

}  // namespace ferry::detail
