#pragma once

#include <ferry/base/memory.h>
#include <ferry/flat/spare.h>
#include <ferry/pack/options.h>
#include <ferry/pack/plan.h>

#include <cstddef>
#include <memory>
#include <span>

namespace ferry::detail {

/// An arena in host memory, without its type.
class image {
 public:
  /// Packs the roots.
  image(std::span<const root> roots, settings options);

  /// Memory for an arena of this plan, for the caller to fill.
  explicit image(std::shared_ptr<const detail::plan> plan);

  /// Fills it from the objects that were planned for.
  void write() const;

  std::span<std::byte> bytes() const { return {memory_.data(), plan_->regions().size}; }
  const std::shared_ptr<const detail::plan>& plan() const { return plan_; }

 private:
  std::shared_ptr<const detail::plan> plan_;
  host_memory memory_;
};

/// The spare region of an arena that starts at `base`. Throws if it has none.
spare spare_at(std::byte* base, const regions& parts);

}  // namespace ferry::detail
