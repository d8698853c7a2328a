#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string_view>

#include "tests/schema/conformance/trace.h"

namespace conformance {

/// A buffer, and the number of its root type in the generated readers.
struct sample {
  const char* name;
  bool upstream;  ///< Whether its schema is one of FlatBuffers' own.
  int root;
  std::string_view bytes;
};

/// Reads every field of `buffer` through Ferry. The bytes are well aligned.
using ferry_reader = std::function<void(int root, std::span<const std::byte> buffer, trace& out)>;

/// Expects `read` to see just what flatc's C++ code sees, in every sample of the project's own
/// schemas or of FlatBuffers'. Skips the test if the latter were absent from the build.
void expect_same_as_flatc(bool upstream, const ferry_reader& read);

}  // namespace conformance
