#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <utility>

namespace ferry::detail {

/// A whole file in memory, at a page boundary. Writes to it do not reach the file.
class mapping {
 public:
  /// Throws ferry::error unless `path` is a regular file that can be read.
  explicit mapping(const std::filesystem::path& path);
  mapping(mapping&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
  mapping& operator=(mapping&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~mapping();

  std::span<std::byte> bytes() const { return bytes_; }

 private:
  std::span<std::byte> bytes_;
};

}  // namespace ferry::detail
