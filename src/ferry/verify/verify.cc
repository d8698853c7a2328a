#include <ferry/base/out_of_memory.h>
#include <ferry/base/parallel.h>
#include <ferry/format/encoding.h>
#include <ferry/format/error.h>
#include <ferry/verify/glance.h>
#include <ferry/verify/verify.h>
#include <ferry/walk/reader.h>
#include <ferry/walk/walk.h>

#include <algorithm>
#include <bit>
#include <string>

namespace ferry::detail {
namespace {

using std::to_string;

constexpr const char* damaged = "pack the data again";

bool fits(const header& head, std::uint64_t offset, std::uint64_t size, std::uint64_t alignment) {
  return offset >= sizeof(header) + head.context_size && offset <= head.size &&
         size <= head.size - offset && offset % alignment == 0;
}

/// Kernels allocate within the size that the region states, so that must be true.
void check_spare_bounds(std::span<const std::byte> bytes, const header& head) {
  if (head.spare == 0) return;
  if (!fits(head, head.spare, sizeof(spare_header), sizeof(spare_header))) {
    throw error("arena", "its spare region lies outside it", damaged);
  }
  const auto spare = load<spare_header>(bytes.data() + head.spare);
  if (spare.size > head.size - head.spare || spare.wanted < sizeof(spare_header) ||
      spare.wanted % sizeof(spare_header) != 0) {
    throw error("arena", "its spare region is damaged", damaged);
  }
  check_spare(bytes, head.spare, spare.size);
}

void check_context(const layout& type, const std::byte* context) {
  for (const run& bools : type.bools) {
    const std::span values(context + bools.offset[flat_geometry], bools.size);
    if (std::ranges::max(values) > std::byte{1})
      throw error("arena", "its context is damaged", damaged);
  }
}

}  // namespace

header read_header(std::span<const std::byte> bytes) {
  if (bytes.size() < sizeof(header)) {
    throw error("arena", to_string(bytes.size()) + " bytes are too few for a header",
                "pass all of it");
  }
  const auto head = load<header>(bytes.data());
  if (head.magic != header::ferry_magic) {
    throw error("arena", "the bytes do not start with FERRY", "pass what bytes() gave");
  }
  if (head.version != header::current_version) {
    throw error("arena",
                "its format is version " + to_string(head.version) +
                    ", and this Ferry reads version " + to_string(header::current_version),
                "upgrade Ferry");
  }
  if (head.size > bytes.size()) {
    throw error("arena",
                "it is " + to_string(head.size) + " bytes long, and only " +
                    to_string(bytes.size()) + " were given",
                "pass all of it");
  }
  if (head.size < sizeof(header) + head.context_size || head.size > max_bytes || head.zero != 0 ||
      head.reserved != 0 || !std::has_single_bit(head.alignment) ||
      head.alignment < alignof(header) || head.alignment > max_alignment) {
    throw error("arena", "its header is damaged", damaged);
  }
  if (reinterpret_cast<std::uintptr_t>(bytes.data()) % head.alignment != 0) {
    throw error("arena", "its address is not aligned to " + to_string(head.alignment) + " bytes",
                "copy it to memory that is");
  }
  return head;
}

namespace {

/// Checks all but the blocks.
FERRY_INLINE header check_outline(std::span<const std::byte> bytes, const root_type& type,
                                  const open_options& options) {
  const header head = read_header(bytes);
  const layout& top = type.type();
  const std::uint64_t context_size =
      type.context != nullptr ? type.context->size[flat_geometry] : 0;
  if (head.fingerprint != type.fingerprint || head.context_size != context_size) {
    throw error("arena", "it holds another type than " + top.name + ", or another context",
                "open it with the types and descriptions that it was packed with");
  }
  if (type.has_opaque && !options.trust_opaque) {
    throw error(top.name, "it has opaque members, whose addresses may mean nothing here",
                "pass {.trust_opaque = true} if they are good in this process");
  }
  if (!fits(head, head.root, top.size[flat_geometry], top.alignment[flat_geometry])) {
    throw error("arena", "its root lies outside it", damaged);
  }
  bytes = bytes.first(head.size);
  check_spare_bounds(bytes, head);
  if (type.context != nullptr) check_context(*type.context, bytes.data() + sizeof(header));
  if (top.alignment[flat_geometry] > head.alignment)
    throw error("arena", "its header is damaged", damaged);
  return head;
}

side side_of(std::span<const std::byte> bytes, const header& head) {
  return {.what = side::flat,
          .context = bytes.data() + sizeof(header),
          .arena = bytes.first(head.size),
          .first_block = sizeof(header) + head.context_size,
          .alignment = head.alignment};
}

}  // namespace

header verify(std::span<const std::byte> bytes, const root_type& type, const open_options& options,
              table& found, detail_kept kept) {
  const header head = check_outline(bytes, type, options);
  found.side = side_of(bytes, head);
  found.threads = thread_count(options.threads);
  const root start{&type, bytes.data() + head.root};
  reporting_exhaustion("open", [&] { walk(found, {&start, 1}, kept); });
  return head;
}

header verify(std::span<const std::byte> bytes, const root_type& type,
              const open_options& options) {
  const header head = check_outline(bytes, type, options);
  if (is_sound_at_a_glance(side_of(bytes, head), {&type, bytes.data() + head.root})) return head;
  table found;
  return verify(bytes, type, options, found, detail_kept::brief);
}

void check_spare(std::span<const std::byte> bytes, std::uint64_t offset, std::uint64_t size) {
  const std::uint64_t wanted = load<spare_header>(bytes.data() + offset).wanted;
  if (wanted <= size) return;
  const std::string needed = to_string(wanted - sizeof(spare_header));
  throw overflow({"the spare region",
                  "needs " + needed + " bytes, and has " + to_string(size - sizeof(spare_header)),
                  "raise options::spare to at least " + needed},
                 wanted - sizeof(spare_header));
}

}  // namespace ferry::detail
