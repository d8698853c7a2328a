#include <ferry/base/out_of_memory.h>
#include <ferry/base/parallel.h>
#include <ferry/verify/verify.h>

namespace ferry::detail {
namespace {

void walk_arena(const headed_arena& arena, unsigned threads, table& found, detail_kept kept) {
  found.side = arena.side();
  const layout& top = arena.type->type();
  if (top.alignment[flat_geometry] > arena.alignment) refuse(header_fault::damaged, arena.bytes);
  if (!found.side.has_block(arena.root, top.size[flat_geometry], top.alignment[flat_geometry] - 1))
    refuse(header_fault::root_outside, arena.bytes);
  found.threads = thread_count(threads);
  check_context_and_spare(arena.bytes, *arena.type, arena.spare);
  const root start{arena.type, arena.bytes.data() + arena.root};
  reporting_exhaustion("open", [&] { walk(found, {&start, 1}, kept); });
}

}  // namespace

void verify(std::span<const std::byte> bytes, const root_type& type, const open_options& options,
            table& found, detail_kept kept) {
  walk_arena(check_header(bytes, type, options), options.threads, found, kept);
}

void verify_blocks(std::span<const std::byte> bytes, const root_type& type,
                   const open_options& options) {
  table found;
  verify(bytes, type, options, found, detail_kept::brief);
}

}  // namespace ferry::detail
