// Damaged bytes, from elsewhere or from a kernel, are refused or safely readable.

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tests/support/bytes.h"
#include "tests/support/random_graph.h"

namespace ferry::test {
namespace {

using Sample = Graph<NodeBased>;

/// Reads all that the description promises, and checks that it lies in the arena.
class inspector {
 public:
  explicit inspector(std::span<const std::byte> bytes) : bytes_(bytes) {}

  void look(const flat<Sample>& graph) const {
    expect_all(graph.pool);
    expect_all(graph.vertices);
    for (const auto& vertex : graph.vertices) {
      look(vertex);
      if (vertex.next) look(*vertex.next);
    }
  }

 private:
  template <class T>
  void expect_inside(const T* first, std::size_t count = 1) const {
    if (count == 0) return;
    ASSERT_LE(count, bytes_.size());
    ASSERT_TRUE(lies_in(first, bytes_) &&
                lies_in(reinterpret_cast<const char*>(first + count) - 1, bytes_));
    ASSERT_EQ(reinterpret_cast<std::uintptr_t>(first) % alignof(T), 0U);
  }
  void expect_all(const auto& range) const { expect_inside(range.begin(), range.size()); }

  void look(const flat_string<char>& text) const {
    expect_all(text);
    ASSERT_EQ(text.c_str()[text.size()], '\0');
  }

  void look(const flat<Leaf>* leaf) const {
    if (leaf == nullptr) return;
    expect_inside(leaf);
    expect_all(leaf->samples);
    ASSERT_LE(reinterpret_cast<const unsigned char&>(leaf->flag), 1);
  }

  void look(const flat<Vertex<NodeBased>>& vertex) const {
    expect_inside(&vertex);
    look(vertex.name);
    expect_inside(vertex.numbers.data(), vertex.numbers.capacity());
    ASSERT_LT(vertex.choice.index(), 2U);
    if (vertex.choice.index() == 1) look(vertex.choice.get<1>());
    look(vertex.owned.get());
    look(vertex.shared.get());
    if (vertex.interior) expect_inside(vertex.interior.get());
    expect_all(vertex.window);
    expect_inside(vertex.raw.get(), vertex.length);
    expect_all(vertex.extra.counts);
    for (const auto& entry : vertex.extra.counts) look(entry.first);
    expect_all(vertex.extra.history);
  }

  std::span<const std::byte> bytes_;
};

/// Steps that reach neighbouring members, elements and blocks, and far away.
constexpr int steps[] = {1, 4, 8, 16, 128, 248, 255};

void add(std::byte& byte, int step) {
  byte = static_cast<std::byte>(std::to_integer<int>(byte) + step);
}

TEST(Damage, EveryTruncationIsRefused) {
  const auto bytes = packed_bytes(random_graph<NodeBased>(1, 3));
  for (std::size_t size = 0; size != bytes.size(); ++size) {
    std::vector part(bytes.begin(), bytes.begin() + size);
    EXPECT_THROW(open<Sample>(part), error);
    if (size < sizeof(detail::header)) continue;
    scribble(part[offsetof(detail::header, size)], size);
    EXPECT_THROW(open<Sample>(part), error);
  }
}

TEST(Damage, ChangedByteIsRefusedOrSafelyReadable) {
  auto bytes = packed_bytes(random_graph<NodeBased>(1, 3));
  int refused = 0;
  for (std::byte& byte : bytes) {
    for (const int step : steps) {
      add(byte, step);
      try {
        const auto view = open<Sample>(bytes);
        inspector(view.bytes()).look(*view.root());
      } catch (const error&) {
        ++refused;
      }
      add(byte, -step);
    }
  }
  EXPECT_GT(refused, 1000);
}

template <class Extra>
void scribble_over_each_word() {
  const auto before = packed_bytes(random_graph<Extra>(2, 3));
  int refused = 0;
  for (std::size_t i = sizeof(detail::header); i < before.size(); i += sizeof(int)) {
    for (const int step : {1, 16, 248}) {
      SCOPED_TRACE(testing::Message() << "byte " << i << " plus " << step);
      auto graph = random_graph<Extra>(2, 3);
      auto arena = pack(graph);
      add(arena.bytes()[i], step);
      try {
        arena.unpack(graph);
      } catch (const error&) {
        ++refused;
        ASSERT_TRUE(packed_bytes(graph) == before);
      }
      ASSERT_NO_THROW(pack(graph));
    }
  }
  EXPECT_GT(refused, 100);
}

TEST(Damage, ReadBackThrowsAndChangesNothingOrGivesSoundObjects) {
  scribble_over_each_word<Contiguous>();
  scribble_over_each_word<NodeBased>();
}

}  // namespace
}  // namespace ferry::test
