#include <ferry/format/error.h>
#include <ferry/verify/header.h>
#include <ferry/walk/bools.h>

#include <string>

namespace ferry::detail {
namespace {

using std::to_string;

error damage(const char* cause) { return {"arena", cause, "pack the data again"}; }

error explain(header_fault fault, std::span<const std::byte> bytes, const root_type* type) {
  const std::string given = to_string(bytes.size());
  const header head = fault == header_fault::too_short ? header{} : load<header>(bytes.data());
  switch (fault) {
    case header_fault::too_short:
      return {"arena", given + " bytes are too few for a header", "pass all of it"};
    case header_fault::format:
      if (head.magic != header::ferry_magic)
        return {"arena", "the bytes do not start with FERRY", "pass what bytes() gave"};
      return {"arena",
              "its format is version " + to_string(head.version) +
                  ", and this Ferry reads version " + to_string(header::current_version),
              "upgrade Ferry"};
    case header_fault::truncated:
      return {"arena",
              "it is " + to_string(head.size) + " bytes long, and only " + given + " were given",
              "pass all of it"};
    case header_fault::misaligned:
      return {"arena", "its address is not aligned to " + to_string(head.alignment) + " bytes",
              "copy it to memory that is"};
    case header_fault::other_type:
      return {"arena", "it holds another type than " + type->type().name + ", or another context",
              "open it with the types and descriptions that it was packed with"};
    case header_fault::opaque:
      return {type->type().name, "it has opaque members, whose addresses may mean nothing here",
              "pass {.trust_opaque = true} if they are good in this process"};
    case header_fault::root_outside:
      return damage("its root lies outside it");
    case header_fault::damaged:
      break;
  }
  return damage("its header is damaged");
}

/// Kernels allocate within the size that the region states, so that must be true.
void check_spare_bounds(const side& in, std::uint64_t offset) {
  if (!in.has_block(offset, sizeof(spare_header), sizeof(spare_header) - 1))
    throw damage("its spare region lies outside it");
  const auto spare = load<spare_header>(in.arena.data() + offset);
  if (spare.size > in.arena.size() - offset || spare.wanted < sizeof(spare_header) ||
      spare.wanted % sizeof(spare_header) != 0) {
    throw damage("its spare region is damaged");
  }
  check_spare(in.arena, offset, spare.size);
}

}  // namespace

void refuse(header_fault fault, std::span<const std::byte> bytes, const root_type* type) {
  throw explain(fault, bytes, type);
}

void check_context_and_spare(std::span<const std::byte> bytes, const root_type& type,
                             std::uint64_t spare) {
  const layout* const context = type.context;
  const std::uint64_t first_block =
      sizeof(header) + (context != nullptr ? context->size[flat_geometry] : 0);
  if (spare != 0) check_spare_bounds({.arena = bytes, .first_block = first_block}, spare);
  if (context != nullptr &&
      first_bad_bool(*context, flat_geometry, bytes.data() + sizeof(header), 0, 1) != 1)
    throw damage("its context is damaged");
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
