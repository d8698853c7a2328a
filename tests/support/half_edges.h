#pragma once

#include <ferry/ferry.h>

#include <cstddef>
#include <random>
#include <string>
#include <vector>

// A mesh whose elements point at each other, in and across its arrays.

namespace ferry::test {

struct HalfEdge;

struct Corner {
  std::string name;  ///< Its size differs between the host and an arena.
  bool is_sharp;
  HalfEdge* edge;
};

struct HalfEdge {
  Corner* from;
  const HalfEdge* next;
  HalfEdge* twin;
  int weight;
};

struct Surface {
  std::vector<Corner> corners;
  std::vector<HalfEdge> edges;
  HalfEdge* selected;
};

FERRY_DESCRIBE(Corner, name, is_sharp, (edge, one));
FERRY_DESCRIBE(HalfEdge, ((from, next, twin), one), weight);
FERRY_DESCRIBE(Surface, corners, edges, (selected, one));

/// Edge `i` weighs `i`, and leads on to the one after it. Every fifth has no twin.
inline Surface make_surface(std::size_t edges) {
  Surface surface{std::vector<Corner>(edges), std::vector<HalfEdge>(edges), nullptr};
  std::mt19937 random(edges);
  for (std::size_t i = 0; i != edges; ++i) {
    surface.corners[i] = {std::string(i % 20, 'c'), i % 2 == 0, &surface.edges[random() % edges]};
    surface.edges[i] = {&surface.corners[random() % edges], &surface.edges[(i + 1) % edges],
                        i % 5 == 0 ? nullptr : &surface.edges[random() % edges],
                        static_cast<int>(i)};
  }
  surface.selected = &surface.edges[3];
  return surface;
}

}  // namespace ferry::test
