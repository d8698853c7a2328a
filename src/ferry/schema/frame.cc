#include <ferry/format/error.h>
#include <ferry/schema/text.h>
#include <ferry/schema/verify.h>
#include <flatbuffers/base.h>

#include <cstdint>
#include <cstring>

namespace ferry::detail {
namespace {

std::string printable_identifier(const char* identifier) {
  std::string text(identifier, flatbuffers::kFileIdentifierLength);
  for (char& c : text) c = c >= ' ' && c <= '~' ? c : '?';
  return '"' + text + '"';
}

}  // namespace

std::span<const std::byte> frame_wire(std::span<const std::byte> bytes, const wire_schema& schema,
                                      const wire_options& options, const std::string& label) {
  const auto prefix = static_cast<std::size_t>(options.prefix);
  if (prefix != 0 && bytes.size() >= prefix) {
    std::uint64_t size = 0;
    std::memcpy(&size, bytes.data(), prefix);
    if (size > bytes.size() - prefix) {
      throw error(label,
                  "the size prefix is " + std::to_string(size) + ", but only " +
                      std::to_string(bytes.size() - prefix) + " bytes follow it",
                  "pass the whole buffer, and check wire_options::prefix");
    }
    bytes = bytes.first(prefix + size);
  }
  if (bytes.size() < prefix + FLATBUFFERS_MIN_BUFFER_SIZE) {
    throw error(label, std::to_string(bytes.size()) + " bytes are too few for a FlatBuffer",
                "pass the whole buffer");
  }
  const std::byte* start = bytes.data() + prefix;
  if (options.check_identifier && schema.identifier != nullptr &&
      !has_identifier(start, schema.identifier)) {
    throw error(label,
                "the file identifier is " + printable_identifier(wire_at<const char>(start, 4)) +
                    ", not " + printable_identifier(schema.identifier),
                "check the root type and wire_options::prefix, or turn off "
                "wire_options::check_identifier if the writer leaves it out");
  }
  return bytes;
}

}  // namespace ferry::detail
