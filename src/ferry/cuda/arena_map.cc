#include <ferry/base/parallel.h>
#include <ferry/cuda/arena_map.h>
#include <ferry/format/header.h>
#include <ferry/walk/reader.h>

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>
#include <vector>

namespace ferry::detail {
namespace {

/// Zeroes all that ascending strips do not cover.
void zero_around(passage& link, std::byte* device, std::span<const strip> parts,
                 std::uint64_t size) {
  std::uint64_t next = 0;
  for (const strip& part : parts) {
    link.zero(device, strip::of({next, part.begin}));
    if (part.rows > 1) {
      link.zero(device,
                {part.begin + part.width, part.pitch - part.width, part.rows - 1, part.pitch});
    }
    next = part.end();
  }
  link.zero(device, strip::of({next, size}));
}

}  // namespace

arena_map::arena_map(std::shared_ptr<const detail::plan> planned)
    : plan_(std::move(planned)), regions_(plan_->regions()) {}

arena_map::arena_map(std::span<const std::byte> verified) : opened_(std::make_unique<opened>()) {
  const auto head = load<header>(verified.data());
  const auto context = verified.subspan(sizeof(header), head.context_size);
  opened_->root = head.root;
  opened_->settings.context.assign(context.begin(), context.end());
  regions_.download_begin = sizeof(header) + context.size();
  regions_.upload_end = regions_.download_end = regions_.size = head.size;
  regions_.alignment = head.alignment;
  if (head.spare == 0) return;
  regions_.spare = head.spare;
  regions_.spare_size = load<spare_header>(verified.data() + head.spare).size;
  opened_->settings.spare = regions_.spare_size - sizeof(spare_header);
}

const settings& arena_map::settings() const {
  return plan_ ? plan_->settings() : opened_->settings;
}

unsigned arena_map::threads() const { return thread_count(settings().threads); }

std::uint64_t arena_map::root_offset(std::uint32_t index) const {
  return plan_ ? plan_->root_offset(index) : opened_->root;
}

bool arena_map::has_outline_of(const arena_map& other) const {
  const auto outline = [](const detail::regions& of) {
    return std::tie(of.download_begin, of.spare, of.upload_end, of.download_end, of.size,
                    of.alignment);
  };
  if (!plan_ || !other.plan_ || outline(regions_) != outline(other.regions_)) return false;
  const std::size_t roots = plan_->roots().size();
  if (roots != other.plan_->roots().size()) return false;
  for (std::uint32_t i = 0; i != roots; ++i) {
    if (root_offset(i) != other.root_offset(i)) return false;
  }
  return true;
}

const capacities& arena_map::room() {
  if (!capacities_) capacities_ = std::make_unique<capacities>(*plan_);
  return *capacities_;
}

/// Whether leaving out `unfilled` bytes of a range would repay a second copy, and reading the
/// sizes.
bool arena_map::is_mostly_empty(byte_range whole, std::uint64_t unfilled) {
  constexpr std::uint64_t least = 1 << 20;
  constexpr std::uint64_t least_per_array = 512;
  return unfilled >= std::max(whole.size() / 2, least) &&
         unfilled >= least_per_array * capacities::fewest_in(*plan_) &&
         unfilled >= least_per_array * room().count();
}

bool arena_map::has_outputs() const {
  return regions_.download_end >
         std::max(regions_.upload_end, regions_.spare + regions_.spare_size);
}

side arena_map::side_of(arena_ends ends) const {
  return plan_->arena_side({ends.host, regions_.size},
                           reinterpret_cast<std::uintptr_t>(ends.device));
}

std::uint64_t arena_map::edited_end(const std::byte* arena) {
  return std::max(
      {regions_.upload_end,
       arena != nullptr ? spare_end(regions_, arena) : regions_.spare + regions_.spare_size,
       has_outputs() ? room().fillable_end() : 0});
}

void arena_map::zero_outputs(passage& link, std::byte* device, std::uint64_t end) {
  if (end == regions_.upload_end || !has_outputs()) return;
  for (const byte_range& output : room().outputs()) {
    if (output.begin < end) link.zero(device, strip::of(output));
  }
}

void arena_map::send(passage& link, arena_ends ends, provenance source) {
  // A graph repeats its copies whatever the sizes are by then.
  const byte_range whole{0, source == provenance::packed
                                ? regions_.upload_end
                                : edited_end(link.is_captured() ? nullptr : ends.host)};
  const std::uint64_t unfilled = regions_.unfilled_up + (whole.end - regions_.upload_end);
  const std::array all{strip::of(whole)};
  std::vector<strip> some;
  if (!link.is_captured() && is_mostly_empty(whole, unfilled)) {
    if (const auto filled = room().filled(whole, side_of(ends))) {
      const std::vector<filled_range> fixed = room().fixed(whole);
      raw_vector<filled_range> both;
      both.resize(fixed.size() + filled->size());
      std::ranges::merge(fixed, *filled, both.begin(), {}, &filled_range::begin,
                         &filled_range::begin);
      some = strips_covering(both);
    }
  }
  const std::span<const strip> parts = some.empty() ? std::span<const strip>(all) : some;
  zero_around(link, ends.device, parts, regions_.size);
  link.copy(ends, parts, cudaMemcpyHostToDevice);
  zero_outputs(link, ends.device, whole.end);
}

void arena_map::fetch(passage& link, arena_ends ends) {
  const byte_range whole{regions_.download_begin, regions_.download_end};
  if (plan_ && link.when().how != order::queued &&
      is_mostly_empty(whole, regions_.unfilled + regions_.spare_size) &&
      fetch_filled(link, ends, whole)) {
    return;
  }
  link.copy(ends, std::array{strip::of(whole)}, cudaMemcpyDeviceToHost);
}

/// Returns false if the sizes do not say what to copy.
bool arena_map::fetch_filled(passage& link, arena_ends ends, byte_range within) {
  const std::vector<strip> fixed = strips_covering(room().fixed(within));
  link.copy(ends, fixed, cudaMemcpyDeviceToHost);
  if (fixed.size() == 1 && fixed[0].rows == 1 && fixed[0].width == within.size()) return true;
  link.wait();
  const auto filled = room().filled(within, side_of(ends));
  if (!filled) return false;
  link.copy(ends, strips_covering(*filled), cudaMemcpyDeviceToHost);
  if (!room().has_counts_by_rule()) return true;
  link.wait();
  const auto confirmed = room().filled(within, side_of(ends));
  return confirmed &&
         std::ranges::equal(*filled, *confirmed, {}, &filled_range::end, &filled_range::end);
}

}  // namespace ferry::detail
