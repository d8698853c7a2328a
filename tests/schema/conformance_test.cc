#include <ferry/format/error.h>
#include <ferry/schema/verify.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <new>
#include <random>

#include "ferry_types.h"
#include "readers.h"
#include "tests/schema/conformance/cases.h"

namespace {

void read_on_host(int root, std::span<const std::byte> buffer, conformance::trace& out) {
  ferry::detail::verify_wire(buffer, {&conformance::root_layout<ferry_types>(root), nullptr}, {},
                             "root", ferry::detail::wire_origin::writer);
  conformance::read_root<ferry_types>(root, ferry::wire_root<void>(buffer.data()), out);
}

TEST(Conformance, OwnSchemasReadAsInFlatc) {
  conformance::expect_same_as_flatc(false, read_on_host);
}

TEST(Conformance, UpstreamSchemasReadAsInFlatc) {
  conformance::expect_same_as_flatc(true, read_on_host);
}

/// Whatever passes the verifier must be safe to read in full. The sanitizer build sees a stray
/// or misaligned load; any build sees that damage is caught.
TEST(Conformance, DamagedBuffersAreRejectedOrSafeToRead) {
  std::mt19937 random(1);
  int rejected = 0;
  int accepted = 0;
  conformance::expect_same_as_flatc(false, [&](int root, auto buffer, conformance::trace& out) {
    read_on_host(root, buffer, out);
    for (std::size_t round = 0; round < std::min<std::size_t>(buffer.size(), 500); ++round) {
      const std::size_t size = buffer.size() - (round % 8 == 0 ? random() % 8 : 0);
      auto* copy = static_cast<std::byte*>(operator new(size, std::align_val_t{32}));
      std::memcpy(copy, buffer.data(), size);
      copy[random() % size] ^= std::byte{1} << random() % 8;
      try {
        conformance::trace ignored{nullptr, 0};
        read_on_host(root, {copy, size}, ignored);
        ++accepted;
      } catch (const ferry::error&) {
        ++rejected;
      }
      operator delete(copy, std::align_val_t{32});
    }
  });
  EXPECT_GT(rejected, 1000);
  EXPECT_GT(accepted, 1000);
}

}  // namespace
