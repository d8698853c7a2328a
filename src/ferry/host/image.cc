#include <ferry/base/out_of_memory.h>
#include <ferry/base/parallel.h>
#include <ferry/format/error.h>
#include <ferry/host/image.h>

#include <cstring>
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
  reporting_exhaustion("pack", [&] { plan_->write(memory_.data()); });
  const std::span<std::byte> rest = bytes().subspan(plan_->regions().upload_end);
  run_ranges(plan_->brief_records().threads, rest.size(), 1 << 20,
             [&](std::size_t first, std::size_t last) {
               std::memset(rest.data() + first, 0, last - first);
             });
}

spare spare_at(std::byte* base, const plan& from) {
  if (from.regions().spare == 0) {
    throw error("arena", "it has no spare region", "pass ferry::options{.spare = bytes}");
  }
  return spare(reinterpret_cast<spare_header*>(base + from.regions().spare));
}

}  // namespace ferry::detail
