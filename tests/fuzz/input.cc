#include "tests/fuzz/input.h"

#include <ferry/file/envelope.h>
#include <ferry/walk/reader.h>
#include <xxhash.h>

#include <algorithm>
#include <new>

namespace fuzz {
namespace {

namespace detail = ferry::detail;

constexpr std::align_val_t alignment{detail::max_alignment};

}  // namespace

input::input(const std::uint8_t* data, std::size_t size)
    : bytes_(static_cast<std::byte*>(operator new(size, alignment)), size) {
  std::ranges::copy(std::as_bytes(std::span(data, size)), bytes_.begin());
}

input::~input() { operator delete(bytes_.data(), alignment); }

std::span<std::byte> input::sealed() {
  if (bytes_.size() >= sizeof(detail::checksum)) {
    const std::size_t hashed = bytes_.size() - sizeof(detail::checksum);
    detail::store<detail::checksum>(&bytes_[hashed], XXH3_64bits(bytes_.data(), hashed));
  }
  return bytes_;
}

void use(const ferry::arena_view<sample::Sample, std::byte>& opened) {
  sample::read_all(*opened.root(), opened.context<sample::Limits>().dimensions);
  sample::Specimen destination;
  opened.unpack(destination.root, sample::options.context);
}

}  // namespace fuzz
