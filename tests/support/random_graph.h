#pragma once

#include <ferry/ferry.h>

#include <cstddef>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

// Seeded graphs with sharing, cycles, overlap and interior pointers, and changes that can be made
// both to host objects and through accessors.

namespace ferry::test {

struct Leaf {
  std::vector<short> samples;
  bool flag = false;
};

/// Maps and lists take other paths through packing and read-back, so a graph may lack them.
struct NodeBased {
  std::map<std::string, int> counts;
  std::list<std::optional<int>> history;
};
struct Contiguous {};

template <class Extra>
struct Vertex {
  int value = 0;
  std::string name;
  std::vector<int> numbers;
  std::variant<int, std::string> choice;
  std::unique_ptr<Leaf> owned;
  std::shared_ptr<Leaf> shared;
  Vertex* next = nullptr;
  int* interior = nullptr;
  std::span<int> window;
  int length = 0;
  int* raw = nullptr;
  Extra extra;
};

template <class Extra>
struct Graph {
  std::vector<int> pool;
  std::vector<Vertex<Extra>> vertices;
  std::vector<std::vector<int>> storage;  ///< What each `raw` leads to.
};

FERRY_DESCRIBE(Leaf, samples, flag);
FERRY_DESCRIBE(NodeBased, counts, history);
FERRY_DESCRIBE_TEMPLATE((class Extra), (Vertex<Extra>), value, name, (numbers, capacity(6)), choice,
                        owned, shared, ((next, interior), one), window, length,
                        (raw, array(self.length)), extra);
FERRY_DESCRIBE_TEMPLATE((class Extra), (Graph<Extra>), pool, vertices, (storage, skip));

class dice {
 public:
  explicit dice(unsigned seed) : engine_(seed) {}

  int operator()(std::size_t sides) { return static_cast<int>(engine_() % sides); }
  std::string text() {
    const int length = (*this)(24);
    return std::string(length, static_cast<char>('a' + (*this)(26)));
  }

 private:
  std::mt19937 engine_;
};

template <class Extra>
Graph<Extra> random_graph(unsigned seed, std::size_t size) {
  dice roll(seed);
  Graph<Extra> graph{std::vector(size + 4, 1), std::vector<Vertex<Extra>>(size), {}};
  for (Vertex<Extra>& vertex : graph.vertices) {
    Vertex<Extra>& other = graph.vertices[roll(size)];
    vertex.value = roll(100);
    vertex.name = roll.text();
    vertex.numbers.resize(roll(4), vertex.value);
    if (roll(2) == 0) vertex.choice = roll.text();
    if (roll(2) == 0) vertex.owned = std::make_unique<Leaf>(Leaf{{1, 2}, true});
    vertex.shared = roll(2) == 0 ? other.shared : std::make_shared<Leaf>(Leaf{{3}, false});
    if (roll(4) != 0) vertex.next = &other;
    vertex.interior = roll(2) == 0 ? &other.value : &graph.pool[roll(size)];
    vertex.window = std::span(graph.pool).subspan(roll(size), 1 + (vertex.value % 4));
    vertex.length = 1 + roll(3);
    vertex.raw = graph.storage.emplace_back(vertex.length, 2).data();
    if constexpr (std::is_same_v<Extra, NodeBased>) {
      for (int i = roll(3); i != 0; --i) vertex.extra.counts[roll.text()] = i;
      vertex.extra.history.resize(roll(3), 5);
    }
  }
  return graph;
}

/// `Object` is a Vertex or its flat type.
template <class Object>
void change_values(Object& vertex, dice& roll) {
  vertex.value += roll(9);
  if (!vertex.name.empty()) vertex.name[0] = 'Z';
  if (vertex.numbers.size() < 6 && roll(2) == 0) vertex.numbers.push_back(roll(9));
  if (vertex.numbers.size() > 2 && roll(4) == 0) vertex.numbers.clear();
  if (vertex.owned) vertex.owned->flag = !vertex.owned->flag;
  if (vertex.shared) ++vertex.shared->samples[0];
  if (vertex.next) ++vertex.next->value;
  ++*vertex.interior;
  ++vertex.window.back();
  ++vertex.raw[vertex.length - 1];
  if constexpr (requires { vertex.extra.counts; }) {
    for (auto& entry : vertex.extra.counts) ++entry.second;
    if (!vertex.extra.history.empty()) vertex.extra.history.back() = std::nullopt;
  }
}

template <class Object>
void change_links(Object& a, Object& b, dice& roll) {
  using std::swap;
  switch (roll(12)) {
    case 0:
      return swap(a.name, b.name);
    case 1:
      return swap(a.numbers, b.numbers);
    case 2:
      return swap(a.choice, b.choice);
    case 3:
      return swap(a.owned, b.owned);
    case 4:
      return swap(a.extra, b.extra);
    case 5:
      return swap(a, b);
    case 6:
      a.owned = nullptr;
      break;
    case 7:
      a.shared = b.shared;
      break;
    case 8:
      a.next = &b;
      break;
    case 9:
      a.interior = &b.raw[b.length - 1];
      break;
    case 10:
      a.window = b.window;
      break;
    default:
      swap(a.raw, b.raw);
      swap(a.length, b.length);
  }
}

/// Makes the same change to a Graph or its flat type for the same seed.
template <class Object>
void change(Object& graph, unsigned seed, bool relink) {
  dice roll(seed);
  for (auto& vertex : graph.vertices) {
    change_values(vertex, roll);
    if (relink) change_links(vertex, graph.vertices[roll(graph.vertices.size())], roll);
  }
}

}  // namespace ferry::test
