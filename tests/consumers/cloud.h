#pragma once

#include <ferry/ferry.h>

#include <string>
#include <vector>

struct Point {
  float* xyz;
};

struct Cloud {
  unsigned size;
  Point* points;
  std::vector<std::string> labels;
};

FERRY_DESCRIBE(Point, (xyz, ferry::array(3)));
FERRY_DESCRIBE(Cloud, size, (points, ferry::array(self.size)), labels);

/// A cloud of two points, with the memory that it points to.
struct Sample {
  float coordinates[2][3] = {{1, 2, 3}, {4, 5, 6}};
  Point points[2] = {{coordinates[0]}, {coordinates[1]}};
  Cloud cloud = {2, points, {"near", "far"}};

  /// Whether each point has risen by one.
  bool lifted() const { return coordinates[0][2] == 4 && coordinates[1][2] == 7; }
};
