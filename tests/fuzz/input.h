#pragma once

#include <ferry/ferry.h>

#include <cstddef>
#include <cstdint>
#include <span>

#include "tests/inspect/sample.h"

namespace fuzz {

/// A copy of a fuzzer's input that is aligned as a mapped file is, and not a byte longer, so that
/// AddressSanitizer sees any read past its end.
class input {
 public:
  input(const std::uint8_t* data, std::size_t size);
  input(const input&) = delete;
  input& operator=(const input&) = delete;
  ~input();

  std::span<std::byte> bytes() const { return bytes_; }

  /// Makes the last bytes a true checksum, as one who forges a file would.
  std::span<std::byte> sealed();

 private:
  std::span<std::byte> bytes_;
};

/// Reads everything in a verified sample, and unpacks it.
void use(const ferry::arena_view<sample::Sample, std::byte>& opened);

}  // namespace fuzz
