// ferry::load, on files whose checksum is right. They are on the heap, because AddressSanitizer
// does not see the end of a mapping.

#include <ferry/file.h>

#include "tests/fuzz/input.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using sample::Sample;
  fuzz::input input(data, size);
  const auto& type = ferry::detail::root_type_of<Sample, sample::Limits>();
  try {
    fuzz::use(ferry::detail::open_file<Sample>(input.sealed(), "input", type, {}));
  } catch (const ferry::error&) {  // NOLINT(bugprone-empty-catch): a refusal is a good outcome.
  }
  return 0;
}
