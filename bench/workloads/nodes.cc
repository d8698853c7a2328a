#include "bench/workloads/nodes.h"

#include <algorithm>
#include <numeric>

namespace bench {
namespace {

/// The numbers below `count`, shuffled but for the first `fixed`.
std::vector<int> permutation(std::size_t count, int fixed) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  std::shuffle(numbers.begin() + fixed, numbers.end(), std::mt19937());
  return numbers;
}

}  // namespace

// Inserting keys one by one gives the Cartesian tree of their insertion times in order of key,
// which takes one pass to build.
std::vector<targets> search_tree(int count) {
  std::vector<targets> shape(count, {-1, -1});
  std::vector<int> right_edge;
  for (const int node : permutation(count, 0)) {
    for (; !right_edge.empty() && right_edge.back() > node; right_edge.pop_back()) {
      shape[node][0] = right_edge.back();
    }
    if (!right_edge.empty()) shape[right_edge.back()][1] = node;
    right_edge.push_back(node);
  }
  return shape;
}

std::vector<targets> linked_list(int count) {
  std::vector<targets> shape(count, {-1, -1});
  for (int i = 0; i + 1 < count; ++i) shape[i][0] = i + 1;
  return shape;
}

std::vector<targets> ladder(int count) {
  std::vector<targets> shape(count, {-1, -1});
  for (int i = 0; i + 4 < count; ++i) {
    const int next_layer = i / 4 * 4 + 4;
    shape[i] = {i + 4, std::min(next_layer + (i + 1) % 4, count - 1)};
  }
  return shape;
}

std::vector<targets> acyclic_graph(int count, int shared) {
  std::mt19937 random;
  std::vector<targets> shape(count, {-1, -1});
  for (int i = 0; i + 1 < count; ++i) {
    std::uniform_int_distribution later(std::max(i + 1, count - shared), count - 1);
    for (const int side : {0, 1}) {
      const int child = 2 * i + 1 + side;
      shape[i][side] = child < count ? child : later(random);
    }
  }
  return shape;
}

std::vector<targets> shuffled(const std::vector<targets>& shape) {
  const std::vector<int> number = permutation(shape.size(), 1);
  const auto renumber = [&](int node) { return node < 0 ? node : number[node]; };
  std::vector<targets> result(shape.size());
  for (std::size_t i = 0; i < shape.size(); ++i) {
    result[number[i]] = {renumber(shape[i][0]), renumber(shape[i][1])};
  }
  return result;
}

}  // namespace bench
