#include <ferry/walk/texts.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

namespace ferry::detail {

std::uint64_t text_length(const std::byte* text, std::uint64_t unit, std::uint64_t limit) {
  if (unit == 1) return strnlen(reinterpret_cast<const char*>(text), limit);
  const auto is_set = [](std::byte b) { return b != std::byte{0}; };
  std::uint64_t length = 0;
  for (; length < limit && std::any_of(text, text + unit, is_set); text += unit) ++length;
  return length;
}

struct text_lengths::known_texts {
  /// From a unit and the address of a terminator to the lowest known start of its text.
  std::map<std::pair<std::uint64_t, const std::byte*>, const std::byte*> starts;
};

std::uint64_t text_lengths::measure(const std::byte* text, std::uint64_t unit,
                                    std::uint64_t limit) {
  constexpr std::uint64_t short_text = 1024;
  const std::uint64_t start = text_length(text, unit, std::min(limit, short_text));
  if (start < short_text) return start;

  const std::scoped_lock lock(mutex_);
  if (!known_) known_ = std::make_shared<known_texts>();
  const auto next = known_->starts.lower_bound({unit, text});
  const bool has_next = next != known_->starts.end() && next->first.first == unit;
  const std::uint64_t unknown = has_next ? (std::max(next->second, text) - text) / unit : limit;
  const std::uint64_t length = text_length(text, unit, unknown);
  if (has_next && length == unknown) {
    next->second = std::min(next->second, text);
    return (next->first.second - text) / unit;
  }
  known_->starts.emplace(std::pair(unit, text + length * unit), text);
  return length;
}

}  // namespace ferry::detail
