#pragma once

#include <ferry/format/header.h>
#include <ferry/layout/root_type.h>
#include <ferry/walk/table.h>
#include <ferry/walk/walk.h>

#include <cstddef>
#include <span>

namespace ferry {

struct open_options {
  /// Accepts `ferry::opaque` members, whose bits may be addresses of another process or device.
  bool trust_opaque = false;

  /// The most threads to use. Zero means as many as the process may have.
  unsigned threads = 0;
};

namespace detail {

/// The header of an arena of any type. Throws unless it is whole, aligned and of this version.
header read_header(std::span<const std::byte> bytes);

/// Throws unless `bytes` is a sound arena of this type. Leaves what it holds in `found`.
header verify(std::span<const std::byte> bytes, const root_type& type, const open_options& options,
              table& found, detail_kept kept = detail_kept::every_record);
header verify(std::span<const std::byte> bytes, const root_type& type, const open_options& options);

/// Throws ferry::overflow if kernels asked too much of the spare region at `offset`.
void check_spare(std::span<const std::byte> bytes, std::uint64_t offset, std::uint64_t size);

}  // namespace detail
}  // namespace ferry
