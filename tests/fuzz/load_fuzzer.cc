// ferry::load, on files whose checksum is right. They are on the heap, because AddressSanitizer
// does not see the end of a mapping.

#include <ferry/file.h>

#include "tests/fuzz/input.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using sample::Sample;
  fuzz::input input(data, size);
  try {
    fuzz::use(ferry::detail::open_file<Sample, sample::Limits>(input.sealed(), "input", {}));
  } catch (const ferry::error&) {  // NOLINT(bugprone-empty-catch): a refusal is a good outcome.
  }
  return 0;
}
