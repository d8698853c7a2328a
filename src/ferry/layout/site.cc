#include <ferry/format/error.h>
#include <ferry/layout/site.h>

#include <algorithm>
#include <atomic>
#include <limits>

namespace ferry::detail {

constexpr std::size_t max_sites = std::numeric_limits<decltype(site::id)>::max();

const site* all_sites[max_sites] = {};

namespace {

bool is_plain(const site& only) {
  if (only.polymorphic || only.is_void || only.storage > storage::sequence) return false;
  return only.shape == shape::unstated || only.shape == shape::one || only.shape == shape::array;
}

}  // namespace

const site& enrol(std::span<const site> alternatives) {
  static std::atomic<std::size_t> used = 0;
  const std::size_t first = used.fetch_add(alternatives.size());
  if (first + alternatives.size() > max_sites) {
    throw error("ferry", "the program has more than 65,535 pointer and container members",
                "send fewer types, or send them under fewer root types");
  }
  site* const kept = new site[alternatives.size()];
  for (std::size_t i = 0; i != alternatives.size(); ++i) {
    kept[i] = alternatives[i];
    kept[i].id = static_cast<std::uint16_t>(first + i);
    kept[i].choice = static_cast<std::uint8_t>(i);
    kept[i].alternatives = static_cast<std::uint8_t>(alternatives.size());
    kept[i].is_plain = alternatives.size() == 1 && is_plain(kept[i]);
    all_sites[first + i] = &kept[i];
  }
  return *kept;
}

}  // namespace ferry::detail
