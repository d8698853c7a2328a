#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "bench/harness/staging.h"
#include "bench/workloads/address_index.h"
#include "bench/workloads/pointers.h"

// One-thread ways that know where each pointer leads, and check nothing. Their read-backs assume
// that kernels changed only values.
namespace bench {

/// Turns the device addresses in a layout into host ones.
inline auto follow_in(mirror in) {
  return [in](auto* pointer) { return in.to_host(pointer); };
}

class hand_edges {
 public:
  explicit hand_edges(edges_workload& data) : edges_(data.root) {}

  std::size_t flatten(mirror out) const {
    Edge* flat = out.at<Edge>();
    Edge* const first = out.to_device(flat);
    const Edge* const source = edges_.data();
    for (const Edge& edge : edges_)
      *flat++ = {first + (edge.next - source), first + (edge.twin - source), edge.weight};
    return edges_.size_bytes();
  }

  void read_back(mirror in) const {
    const Edge* flat = in.at<Edge>();
    for (Edge& edge : edges_) edge.weight = flat++->weight;
  }

  std::uint64_t digest(mirror in) const {
    return edges_workload::digest(std::span(in.at<Edge>(), edges_.size()), follow_in(in));
  }

 private:
  std::span<Edge> edges_;
};

class hand_adjacency {
 public:
  explicit hand_adjacency(adjacency_workload& data) : vertices_(data.root) {}

  std::size_t flatten(mirror out) const {
    auto* flat = out.at<flat_vertex>();
    flat_vertex* const first = out.to_device(flat);
    auto** edge = reinterpret_cast<flat_vertex**>(flat + vertices_.size());
    const Vertex* const source = vertices_.data();
    for (const Vertex& vertex : vertices_) {
      *flat++ = {vertex.weight, {out.to_device(edge), vertex.out.size()}};
      for (const Vertex* other : vertex.out) *edge++ = first + (other - source);
    }
    return reinterpret_cast<std::byte*>(edge) - out.host;
  }

  void read_back(mirror in) const {
    const auto* flat = in.at<flat_vertex>();
    for (Vertex& vertex : vertices_) vertex.weight = flat++->weight;
  }

  std::uint64_t digest(mirror in) const {
    return adjacency_workload::digest(std::span(in.at<flat_vertex>(), vertices_.size()),
                                      follow_in(in));
  }

 private:
  struct flat_vertex {
    std::uint64_t weight;
    std::span<flat_vertex*> out;
  };

  std::span<Vertex> vertices_;
};

/// A hash table finds the materials.
class hand_scene {
 public:
  explicit hand_scene(scene_workload& data) : things_(data.root), index_(data.materials.size()) {}

  std::size_t flatten(mirror out) {
    auto* flat = out.at<Thing>();
    auto* const materials = out.at<Material>(things_.size_bytes());
    index_.clear();
    order_.clear();
    for (const Thing thing : things_) {
      const std::size_t number = index_.number(thing.material, order_.size());
      if (number == order_.size()) materials[number] = *order_.emplace_back(thing.material);
      *flat++ = {thing.place, out.to_device(materials + number)};
    }
    return things_.size_bytes() + order_.size() * sizeof(Material);
  }

  void read_back(mirror in) const {
    const Thing* flat = in.at<Thing>();
    for (Thing& thing : things_) thing.place = flat++->place;
    const auto* values = in.at<Material>(things_.size_bytes());
    for (Material* material : order_) *material = *values++;
  }

  std::uint64_t digest(mirror in) const {
    return scene_workload::digest(std::span(in.at<Thing>(), things_.size()), follow_in(in));
  }

 private:
  std::span<Thing> things_;
  address_index index_;
  std::vector<Material*> order_;
};

/// Each node is followed by its items.
class hand_buckets {
 public:
  explicit hand_buckets(buckets_workload& data) : first_(&data.root) {}

  std::size_t flatten(mirror out) const {
    std::size_t used = 0;
    for (const Bucket* at = first_; at; at = at->next) {
      auto* const flat = out.at<flat_bucket>(used);
      auto* const items = reinterpret_cast<std::uint32_t*>(flat + 1);
      std::ranges::copy(at->items, items);
      used += size_of(*at);
      *flat = {{out.to_device(items), at->items.size()},
               at->next ? out.to_device(out.at<flat_bucket>(used)) : nullptr};
    }
    return used;
  }

  void read_back(mirror in) const {
    std::size_t used = 0;
    for (Bucket* at = first_; at; used += size_of(*at), at = at->next) {
      std::copy_n(in.at<std::uint32_t>(used + sizeof(flat_bucket)), at->items.size(),
                  at->items.data());
    }
  }

  static std::uint64_t digest(mirror in) {
    return buckets_workload::digest(*in.at<flat_bucket>(), follow_in(in));
  }

 private:
  struct flat_bucket {
    std::span<std::uint32_t> items;
    flat_bucket* next;
  };

  static std::size_t size_of(const Bucket& bucket) {
    return sizeof(flat_bucket) + (bucket.items.size() + 1) / 2 * sizeof(std::uint64_t);
  }

  Bucket* first_;
};

}  // namespace bench
