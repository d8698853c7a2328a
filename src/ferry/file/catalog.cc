// Stores a catalog as an arena, and checks one that a file holds.

#include <ferry/ferry.h>
#include <ferry/file/catalog.h>

#include <algorithm>

namespace ferry::detail {

FERRY_DESCRIBE(type_part, name, rule, type, offset);
FERRY_DESCRIBE(type_entry, name, kind, read_only, size, count, parts);
FERRY_DESCRIBE(catalog, types, root, context);

namespace {

constexpr unsigned max_nesting = 256;

void require(bool is_sound, const char* otherwise) {
  if (!is_sound) throw error(otherwise);
}

/// Arrays in an arena may overlap, and would then unpack to far more than its size.
void check_text_and_total(const flat<catalog>& packed, std::uint64_t room) {
  const auto take = [&](std::uint64_t bytes) {
    require(bytes <= room, "its parts overlap");
    room -= bytes;
  };
  const auto take_text = [&](const auto& text) {
    take(text.size());
    require(std::none_of(text.begin(), text.end(), [](unsigned char c) { return c < ' '; }),
            "a name has a control character");
  };
  for (const auto& type : packed.types) {
    take_text(type.name);
    for (const auto& part : type.parts) {
      take(sizeof(part));
      take_text(part.name);
      take_text(part.rule);
    }
  }
}

void check_entry(const type_entry& type) {
  require(type.kind <= type_kind::compact_container && type.size <= max_bytes,
          "a type is of no known kind");
  if (type.kind == type_kind::array) {
    require(type.parts.size() == 1 && type.parts[0].offset == 0, "an array has no one element");
    return;
  }
  require(type.count == 1, "a type that is not an array has a length");
  require(type.has_members() || type.parts.empty() != type.is_slot(), "a type has wrong parts");
  require(type.kind <= type_kind::choice || type.size >= sizeof(std::int64_t),
          "a link is too small");
}

void check_structure(const catalog& all) {
  const std::size_t count = all.types.size();
  require(all.root < count && all.context.value_or(0) < count, "the root's type is missing");
  std::vector<unsigned> nesting(count);
  for (std::uint32_t i = 0; i != count; ++i) {
    const type_entry& type = all[i];
    check_entry(type);
    for (const type_part& part : type.parts) {
      require(part.type < (type.is_slot() ? count : i), "a member's type is missing");
      std::uint64_t bytes = 0;
      require(type.kind > type_kind::choice ||
                  (!__builtin_mul_overflow(type.count, all[part.type].size, &bytes) &&
                   part.offset <= type.size && bytes <= type.size - part.offset),
              "a member lies outside its type");
      if (!type.is_slot()) nesting[i] = std::max(nesting[i], nesting[part.type] + 1);
    }
    require(nesting[i] <= max_nesting, "types nest too deeply");
  }
}

}  // namespace

std::vector<std::byte> pack_catalog(const catalog& types) {
  const auto packed = pack(types);
  return {packed.bytes().begin(), packed.bytes().end()};
}

catalog unpack_catalog(std::span<const std::byte> bytes) {
  try {
    const auto opened = open<catalog>(bytes);
    check_text_and_total(*opened.root(), bytes.size());
    catalog result;
    opened.unpack(result);
    check_structure(result);
    return result;
  } catch (const error& cause) {
    throw error(std::string("its list of types is damaged (") + cause.what() + "); save it again");
  }
}

}  // namespace ferry::detail
