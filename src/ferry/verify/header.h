#pragma once

#include <ferry/base/load.h>
#include <ferry/format/header.h>
#include <ferry/layout/root_type.h>
#include <ferry/walk/table.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace ferry {

struct open_options {
  /// Accepts `ferry::opaque` members, whose bits may be addresses of another process or device.
  bool trust_opaque = false;

  /// The most threads to use. Zero means as many as the process may have.
  unsigned threads = 0;
};

namespace detail {

enum class header_fault : std::uint8_t {
  too_short,
  format,
  truncated,
  damaged,
  misaligned,
  other_type,
  opaque,
  root_outside
};

[[noreturn, gnu::cold]] void refuse(header_fault fault, std::span<const std::byte> bytes,
                                    const root_type* type = nullptr);

/// Unlike a copy of the whole, it stays in registers.
FERRY_INLINE header load_by_field(const std::byte* from) {
  return {.fingerprint = load<std::uint64_t>(from + offsetof(header, fingerprint)),
          .size = load<std::uint64_t>(from + offsetof(header, size)),
          .root = load<std::uint64_t>(from + offsetof(header, root)),
          .spare = load<std::uint64_t>(from + offsetof(header, spare)),
          .context_size = load<std::uint32_t>(from + offsetof(header, context_size)),
          .alignment = load<std::uint32_t>(from + offsetof(header, alignment)),
          .reserved = load<std::uint64_t>(from + offsetof(header, reserved)),
          .zero = load<std::uint64_t>(from + offsetof(header, zero))};
}

/// The header of an arena of any type. Throws unless it is whole, aligned and of this version.
FERRY_INLINE header read_header(std::span<const std::byte> bytes) {
  using fault = header_fault;
  if (bytes.size() < sizeof(header)) refuse(fault::too_short, bytes);
  const header head = load_by_field(bytes.data());
  static constexpr header current;
  if (std::memcmp(bytes.data(), &current, offsetof(header, fingerprint)) != 0)
    refuse(fault::format, bytes);
  if (head.size > bytes.size()) refuse(fault::truncated, bytes);
  if (head.size < sizeof(header) + head.context_size || head.size > max_bytes ||
      (head.zero | head.reserved) != 0 || !is_valid_alignment(head.alignment) ||
      head.alignment < alignof(header)) {
    refuse(fault::damaged, bytes);
  }
  if ((reinterpret_cast<std::uintptr_t>(bytes.data()) & (head.alignment - 1)) != 0)
    refuse(fault::misaligned, bytes);
  return head;
}

/// An arena of a known type, all of which is sound but perhaps its blocks.
struct headed_arena {
  detail::side side() const {
    return {.what = side::flat,
            .context = bytes.data() + sizeof(header),
            .arena = bytes,
            .first_block = first_block,
            .alignment = alignment};
  }

  const root_type* type;
  std::span<const std::byte> bytes;
  std::uint64_t first_block;
  std::uint64_t alignment;
  std::uint64_t root;
  std::uint64_t spare;
};

/// Throws if either is damaged. `spare` is the header's.
void check_context_and_spare(std::span<const std::byte> bytes, const root_type& type,
                             std::uint64_t spare);

/// Checks all but the blocks.
FERRY_INLINE headed_arena check_header(std::span<const std::byte> bytes, const root_type& type,
                                       const open_options& options) {
  using fault = header_fault;
  const header head = read_header(bytes);
  const layout* const context = type.context;
  if (head.fingerprint != type.fingerprint ||
      head.context_size != (context != nullptr ? context->size[flat_geometry] : 0)) {
    refuse(fault::other_type, bytes, &type);
  }
  if (type.has_opaque && !options.trust_opaque) refuse(fault::opaque, bytes, &type);
  return {&type,
          bytes.first(head.size),
          sizeof(header) + head.context_size,
          head.alignment,
          head.root,
          head.spare};
}

/// Throws ferry::overflow if kernels asked too much of the spare region at `offset`.
void check_spare(std::span<const std::byte> bytes, std::uint64_t offset, std::uint64_t size);

}  // namespace detail
}  // namespace ferry
