#include <ferry/describe/entry.h>
#include <ferry/format/error.h>
#include <ferry/format/header.h>
#include <ferry/host/context.h>
#include <ferry/pack/roots.h>

#include <algorithm>

namespace ferry::detail {

std::span<const std::byte> context_in(std::span<const std::byte> arena, const root_type& type,
                                      const void* identity) {
  if (type.context == nullptr || type.context->identity != identity) {
    throw error("arena", "its context is of another type", "use the type that it was opened with");
  }
  return arena.subspan(sizeof(header), type.context->size[flat_geometry]);
}

void check_needs_no_context(const root_type& type) {
  for (const layout* part : type.layouts) {
    for (const slot& member : part->slots) {
      const site& how = *member.site;
      const bool owns_its_size = how.storage > storage::unique && how.storage != storage::when;
      if ((how.names & names_context) == 0 || owns_its_size) continue;
      throw error(part->name + member.name, "its rule reads a context that came from elsewhere",
                  "call unpack(object, context) with the one that describes the object");
    }
  }
}

void check_same_context(std::span<const std::byte> kept, const root_type& type,
                        const void* context) {
  if (std::ranges::equal(kept, context_bytes(*type.context, context))) return;
  throw error("arena", "it was packed with another context",
              "read that with context<Context>(), and size the object to match");
}

}  // namespace ferry::detail
