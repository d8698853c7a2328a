#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <random>
#include <vector>

#include "bench/workloads/digest.h"

// Structs that point at each other, as meshes, graphs and scenes do.
namespace bench {

struct Edge {
  Edge* next;
  Edge* twin;
  std::uint64_t weight;
};

/// One array of half-edges, three to a face.
struct edges_workload {
  explicit edges_workload(std::size_t faces) : root(3 * faces), bytes(root.size() * sizeof(Edge)) {
    std::mt19937 random;
    for (std::size_t i = 0; i < root.size(); ++i)
      root[i] = {&root[i / 3 * 3 + (i + 1) % 3], &root[random() % root.size()], random()};
    expected = digest(root);
  }

  template <class Follow = decltype(address_in)>
  static std::uint64_t digest(const auto& edges, Follow follow = {}) {
    checksum sum;
    for (const auto& edge : edges) {
      sum.add(edge.weight);
      sum.add(follow(edge.next) - edges.data());
      sum.add(follow(edge.twin) - edges.data());
    }
    return sum.value();
  }

  void scramble() {
    for (Edge& edge : root) edge.weight = 0;
  }

  std::vector<Edge> root;
  std::size_t bytes;
  std::uint64_t expected;
};

struct Vertex {
  std::uint64_t weight;
  std::vector<Vertex*> out;
};

/// One array of vertices, each with a vector of 1 to 15 pointers to others.
struct adjacency_workload {
  explicit adjacency_workload(std::size_t count) : root(count) {
    std::mt19937 random;
    for (Vertex& vertex : root) {
      vertex = {random(), std::vector<Vertex*>(1 + random() % 15)};
      for (Vertex*& other : vertex.out) other = &root[random() % count];
      bytes += (3 + vertex.out.size()) * sizeof(void*);
    }
    expected = digest(root);
  }

  template <class Follow = decltype(address_in)>
  static std::uint64_t digest(const auto& vertices, Follow follow = {}) {
    checksum sum;
    for (const auto& vertex : vertices) {
      sum.add(vertex.weight);
      for (std::size_t i = 0; i < vertex.out.size(); ++i)
        sum.add(follow(follow(vertex.out.data())[i]) - vertices.data());
    }
    return sum.value();
  }

  void scramble() {
    for (Vertex& vertex : root) vertex.weight = 0;
  }

  std::vector<Vertex> root;
  std::size_t bytes = 0;
  std::uint64_t expected;
};

struct Material {
  std::uint64_t colour;
  std::uint64_t finish;
};

struct Thing {
  std::uint64_t place;
  Material* material;
};

/// Things that share a thousand materials, each an allocation of its own.
struct scene_workload {
  explicit scene_workload(std::size_t count)
      : root(count), materials(1000), bytes(count * sizeof(Thing) + 1000 * sizeof(Material)) {
    std::mt19937 random;
    for (auto& material : materials) material = std::make_unique<Material>(Material{random(), 1});
    for (Thing& thing : root) thing = {random(), materials[random() % materials.size()].get()};
    expected = digest(root);
  }

  template <class Follow = decltype(address_in)>
  static std::uint64_t digest(const auto& things, Follow follow = {}) {
    checksum sum;
    for (const auto& thing : things) {
      sum.add(thing.place + follow(thing.material)->colour);
      sum.add(follow(thing.material) == follow(things[0].material) ? 1 : 0);
    }
    return sum.value();
  }

  void scramble() {
    for (Thing& thing : root) thing.place = thing.material->colour = 0;
  }

  std::vector<Thing> root;
  std::vector<std::unique_ptr<Material>> materials;
  std::size_t bytes;
  std::uint64_t expected;
};

struct Bucket {
  std::vector<std::uint32_t> items;
  Bucket* next;
};

/// One long list, whose nodes hold vectors of 1 to 8 items.
struct buckets_workload {
  explicit buckets_workload(std::size_t count) : rest(count - 1) {
    std::mt19937 random;
    Bucket* last = &root;
    for (auto& bucket : rest) {
      bucket = std::make_unique<Bucket>();
      bucket->items.assign(1 + random() % 8, random());
      bytes += sizeof(Bucket) + bucket->items.size() * sizeof(std::uint32_t);
      last = last->next = bucket.get();
    }
    expected = digest(root);
  }

  template <class Follow = decltype(address_in)>
  static std::uint64_t digest(const auto& first, Follow follow = {}) {
    checksum sum;
    for (const auto* at = &first; at; at = at->next ? follow(at->next) : nullptr)
      sum.add(follow(at->items.data()), at->items.size());
    return sum.value();
  }

  void scramble() {
    for (const auto& bucket : rest) bucket->items.back() = 0;
  }

  Bucket root{};
  std::vector<std::unique_ptr<Bucket>> rest;
  std::size_t bytes = sizeof(Bucket);
  std::uint64_t expected;
};

}  // namespace bench
