#include <ferry/file/envelope.h>
#include <ferry/format/encoding.h>
#include <ferry/format/error.h>
#include <ferry/format/header.h>
#include <ferry/verify/verify.h>
#include <ferry/walk/reader.h>
#include <xxhash.h>

#include <algorithm>
#include <memory>
#include <new>
#include <string>
#include <string_view>

namespace ferry::detail {
namespace {

using std::to_string;

/// Small enough to be still in the cache when it is written, after it is hashed. Pieces are
/// aligned in the file, so that the page cache can keep them as large pages.
constexpr std::size_t piece_size = 2 << 20;

[[noreturn]] void refuse(const std::string& cause,
                         const char* remedy = "copy it again, or save it again") {
  throw error(cause + "; " + remedy);
}

/// Says what a file is, if it is not one of Ferry's.
void check_magic(std::span<const std::byte> file) {
  const std::string_view text(reinterpret_cast<const char*>(file.data()), file.size());
  const std::string_view magic(file_header::ferry_magic.data(), file_header::ferry_magic.size());
  if (text.empty()) refuse("it is empty");
  if (text.starts_with(magic) || magic.starts_with(text)) return;
  if (text.starts_with({header::ferry_magic.data(), header::ferry_magic.size()})) {
    refuse("it holds the bare bytes of an arena",
           "read them and call ferry::open, or write the file with ferry::save");
  }
  if (text.starts_with("version https://git-lfs")) {
    refuse("it is a Git LFS pointer", "run `git lfs pull`");
  }
  if (text.starts_with("\x1f\x8b") || text.starts_with("\x28\xb5\x2f\xfd")) {
    refuse("it is compressed", "decompress it first");
  }
  if (text.substr(0, 2 * magic.size()).find("FERRY") != std::string_view::npos) {
    refuse("its first bytes were changed, as a text editor or a copy in text mode changes them",
           "copy it again as binary; in Git, mark it `binary` in .gitattributes");
  }
  refuse("it is not a Ferry file", "pass a file that ferry::save wrote");
}

void check_sizes(const file_header& head, std::uint64_t size) {
  if (std::max({head.types_size, head.outline_size, head.arena_offset, head.arena_size}) >
          max_bytes ||
      sizeof(head) + head.types_size + head.outline_size > head.arena_offset) {
    refuse("its header is damaged");
  }
  const std::uint64_t stated = head.arena_offset + head.arena_size + sizeof(checksum);
  if (size != stated) {
    refuse(std::string(size < stated ? "it is cut short" : "it is too long") + ": it has " +
           to_string(size) + " bytes, and its header says " + to_string(stated));
  }
}

}  // namespace

void write_envelope(const sections& contents,
                    function_ref<void(std::span<const std::byte>)> write) {
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> hash(XXH3_createState(),
                                                                      XXH3_freeState);
  if (!hash) throw std::bad_alloc();
  XXH3_64bits_reset(hash.get());
  std::size_t written = 0;
  const auto hash_and_write = [&](std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
      const auto piece = bytes.first(std::min(piece_size - written % piece_size, bytes.size()));
      bytes = bytes.subspan(piece.size());
      written += piece.size();
      XXH3_64bits_update(hash.get(), piece.data(), piece.size());
      write(piece);
    }
  };

  static constexpr std::array<std::byte, max_alignment> zeros = {};
  const std::uint64_t used = sizeof(file_header) + contents.types.size() + contents.outline.size();
  const file_header head{.types_size = contents.types.size(),
                         .outline_size = contents.outline.size(),
                         .arena_offset = align_up(used, read_header(contents.arena).alignment),
                         .arena_size = contents.arena.size()};
  hash_and_write(std::as_bytes(std::span(&head, 1)));
  hash_and_write(contents.types);
  hash_and_write(contents.outline);
  hash_and_write(std::span(zeros).first(head.arena_offset - used));
  hash_and_write(contents.arena);
  const checksum sum = XXH3_64bits_digest(hash.get());
  write(std::as_bytes(std::span(&sum, 1)));
}

sections read_envelope(std::span<const std::byte> file) {
  check_magic(file);
  if (file.size() < sizeof(file_header)) {
    refuse("it is cut short: " + to_string(file.size()) + " bytes are too few for a header");
  }
  const auto head = load<file_header>(file.data());
  if (head.version != file_header::current_version) {
    refuse("its format is version " + to_string(head.version) + ", and this Ferry reads version " +
               to_string(file_header::current_version),
           "upgrade Ferry");
  }
  check_sizes(head, file.size());
  const std::size_t hashed = file.size() - sizeof(checksum);
  if (XXH3_64bits(file.data(), hashed) != load<checksum>(file.data() + hashed)) {
    refuse("its checksum does not match, so it has changed since it was saved");
  }
  return {.types = file.subspan(sizeof(head), head.types_size),
          .outline = file.subspan(sizeof(head) + head.types_size, head.outline_size),
          .arena = file.subspan(head.arena_offset, head.arena_size)};
}

}  // namespace ferry::detail
