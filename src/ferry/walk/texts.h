#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>

namespace ferry::detail {

/// The characters of `unit` bytes before the first zero one, or `limit` if there are that many.
std::uint64_t text_length(const std::byte* text, std::uint64_t unit, std::uint64_t limit);

/// `text_length` for one arena's texts. It remembers the long ones, so that many pointers into the
/// same text do not cost quadratic time. Safe from many threads.
class text_lengths {
 public:
  /// `limit` reaches to the end of the arena.
  std::uint64_t measure(const std::byte* text, std::uint64_t unit, std::uint64_t limit);

  void clear() { known_.reset(); }

 private:
  struct known_texts;

  std::mutex mutex_;
  std::shared_ptr<known_texts> known_;
};

}  // namespace ferry::detail
