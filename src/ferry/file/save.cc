#include <ferry/base/out_of_memory.h>
#include <ferry/file/catalog.h>
#include <ferry/file/envelope.h>
#include <ferry/file/outline.h>
#include <ferry/file/replacement.h>
#include <ferry/file/save.h>
#include <ferry/verify/verify.h>

namespace ferry::detail {

void save(std::span<const std::byte> arena, const root_type& type,
          const std::filesystem::path& path) {
  reporting_exhaustion("save", [&] {
    table records;
    verify(arena, type, {.trust_opaque = true}, records);
    if (!type.pooled.empty() && !can_outline(records))
      verify(arena, type, {.trust_opaque = true}, records, detail_kept::no_pools);
    const std::vector<std::byte> types = pack_catalog(catalog_of(type));
    const std::vector<std::byte> outline = outline_of(records);

    replacement file(path);
    write_envelope({types, outline, arena}, [&](auto bytes) { file.write(bytes); });
    file.commit();
  });
}

}  // namespace ferry::detail
