#include <ferry/base/out_of_memory.h>
#include <ferry/base/threaded_bytes.h>
#include <ferry/format/error.h>
#include <ferry/host/image.h>

#include <utility>

namespace ferry::detail {

image::image(std::shared_ptr<const detail::plan> plan) : plan_(std::move(plan)) {
  const regions& parts = plan_->regions();
  memory_ = reporting_exhaustion("pack", [&] { return host_memory(parts.size, parts.alignment); });
}

image::image(std::span<const root> roots, settings options)
    : image(reporting_exhaustion("pack", [&] {
        return std::make_shared<const detail::plan>(roots, std::move(options));
      })) {
  write();
}

void image::write() const {
  reporting_exhaustion("pack", [&] { plan_->write(memory_.data()); });
  zero_on_threads(bytes().subspan(plan_->regions().upload_end), plan_->brief_records().threads);
}

spare spare_at(std::byte* base, const regions& parts) {
  if (parts.spare == 0)
    throw error("arena", "it has no spare region", "pass ferry::options{.spare = bytes}");
  return spare(reinterpret_cast<spare_header*>(base + parts.spare));
}

}  // namespace ferry::detail
