#pragma once

#include <ferry/schema/layout.h>
#include <flatbuffers/table.h>
#include <flatbuffers/verifier.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

// Where the verifier is in a buffer, and what its errors say of that.

namespace ferry::detail {

/// The whole buffer, or one nested in it.
using wire_region = std::span<const std::uint8_t>;

inline flatbuffers::Verifier verifier_of(wire_region buffer) {
  return flatbuffers::Verifier(buffer.data(), buffer.size(),
                               {.max_size = FLATBUFFERS_MAX_64_BUFFER_SIZE});
}

/// A table whose fields are being verified.
struct wire_frame {
  wire_region buffer;
  const std::uint8_t* table;
  const wire_layout* layout;
  std::size_t fields_begun = 0;

  // The field in hand, if it is a vector of offsets.
  const std::uint8_t* offsets = nullptr;
  const std::uint8_t* tags = nullptr;
  std::size_t elements_begun = 0;
  std::size_t elements = 0;

  const wire_field& field() const { return layout->fields[fields_begun - 1]; }

  /// The table's own bytes for a field, or null.
  const std::uint8_t* find(std::uint64_t slot) const {
    return reinterpret_cast<const flatbuffers::Table*>(table)->GetAddressOf(
        static_cast<flatbuffers::voffset_t>(slot));
  }
};

/// Such as "Graph.nodes[7].edges", with the middle of a long path left out.
std::string path_of(const std::string& label, std::span<const wire_frame> stack);

/// If a table is not damaged but marked by a kernel, the fields that the kernel may have written.
std::optional<std::string> fields_of_lost_write(const wire_frame& bad);

}  // namespace ferry::detail
