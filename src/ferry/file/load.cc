#include <ferry/base/out_of_memory.h>
#include <ferry/file/catalog.h>
#include <ferry/file/difference.h>
#include <ferry/file/envelope.h>
#include <ferry/file/load.h>

namespace ferry::detail {

std::span<std::byte> arena_in(std::span<std::byte> file, const root_type& type) {
  const sections found = read_envelope(file);
  if (read_header(found.arena).fingerprint != type.fingerprint) {
    reporting_exhaustion("load", [&] {
      throw error(first_difference(unpack_catalog(found.types), catalog_of(type)) +
                  "; load it with the types that saved it, which `ferry inspect` lists");
    });
  }
  return file.subspan(found.arena.data() - file.data(), found.arena.size());
}

}  // namespace ferry::detail
