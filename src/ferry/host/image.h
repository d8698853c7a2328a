#pragma once

#include <ferry/base/memory.h>
#include <ferry/flat/spare.h>
#include <ferry/pack/options.h>
#include <ferry/pack/plan.h>

#include <cstddef>
#include <cstdint>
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

  /// The same for an arena from elsewhere, which has no plan.
  image(const root_type& type, const detail::regions& parts, std::uint64_t root_offset);

  /// Fills it from the objects that were planned for.
  void write() const;

  std::span<std::byte> bytes() const { return {memory_.data(), regions_.size}; }
  const detail::regions& regions() const { return regions_; }

  /// Of the first root.
  const root_type& type() const { return *type_; }
  std::uint64_t root_offset() const { return root_offset_; }

  /// Null for an arena from elsewhere.
  const std::shared_ptr<const detail::plan>& plan() const { return plan_; }

 private:
  void allocate();

  std::shared_ptr<const detail::plan> plan_;
  const root_type* type_ = nullptr;
  detail::regions regions_;
  std::uint64_t root_offset_ = 0;
  host_memory memory_;
};

/// `read_back` or, with no plan, `read_whole` of an arena that `open` has accepted before.
void read_image(const plan* from, std::span<const std::byte> bytes, std::span<const root> roots,
                std::uintptr_t device_address = 0);

/// The spare region of an arena that starts at `base`. Throws if it has none.
spare spare_at(std::byte* base, const regions& parts);

}  // namespace ferry::detail
