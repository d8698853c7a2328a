#pragma once

#include <ferry/format/error.h>

#include <cstdint>

namespace ferry::tool {

/// Keeps work and output linear in a file's size. Without it, a small file whose types nest or
/// whose arrays overlap could ask for any amount of either.
class budget {
 public:
  explicit budget(std::uint64_t file_size) : left_(256 * file_size) {}

  /// Pays for one step that handles `characters` of text. Throws when nothing is left.
  void spend(std::uint64_t characters = 0) {
    const std::uint64_t cost = characters + 4;
    if (cost > left_) {
      throw error(
          "its arrays overlap, or its types repeat, too often to be shown in full; "
          "name a member path, or leave out --json");
    }
    left_ -= cost;
  }

 private:
  std::uint64_t left_;
};

}  // namespace ferry::tool
