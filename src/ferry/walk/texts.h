#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <utility>

namespace ferry::detail {

/// The characters of `unit` bytes before the first zero one, or `limit` if there are that many.
std::uint64_t text_length(const std::byte* text, std::uint64_t unit, std::uint64_t limit);

/// `text_length` for one arena's texts. It remembers the long ones, so that many pointers into the
/// same text do not cost quadratic time. Safe from many threads.
class text_lengths {
 public:
  /// `limit` reaches to the end of the arena.
  std::uint64_t measure(const std::byte* text, std::uint64_t unit, std::uint64_t limit);

  void clear() { starts_.clear(); }

 private:
  std::mutex mutex_;

  /// From a unit and the address of a terminator to the lowest known start of its text.
  std::map<std::pair<std::uint64_t, const std::byte*>, const std::byte*> starts_;
};

}  // namespace ferry::detail
