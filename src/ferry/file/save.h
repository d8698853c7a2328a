#pragma once

#include <ferry/host/arena.h>
#include <ferry/host/open.h>

#include <cstddef>
#include <filesystem>
#include <span>

namespace ferry {
namespace detail {
void save(std::span<const std::byte> arena, const root_type& type,
          const std::filesystem::path& path);
}

/// Verifies an arena, and writes it to a file with a description of its types and a checksum.
/// Whatever happens meanwhile, `path` holds either its old contents or all of the new. Once the
/// call returns, they are on the disk. Throws ferry::error.
template <class T>
void save(const arena<T>& packed, const std::filesystem::path& path) {
  detail::save(packed.bytes(), packed.image().type(), path);
}

/// The same for the result of `ferry::open` or `ferry::load`. `path` may be the file that was
/// loaded.
template <class T, class Byte>
void save(const arena_view<T, Byte>& opened, const std::filesystem::path& path) {
  detail::save(opened.bytes(), opened.type(), path);
}

}  // namespace ferry
