#pragma once

#include <ferry/ferry.h>

#include <array>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

// A wide choice of what the format can hold. version_1.ferry is a saved `Specimen`, so these types
// and values must stay as they are.

namespace sample {

struct Limits {
  int dimensions = 0;
};
FERRY_DESCRIBE(Limits, dimensions);

struct Point {
  float* xyz = nullptr;
};
FERRY_DESCRIBE(Point, (xyz, ferry::array(context.dimensions)));

struct Node {
  int value = 0;
  std::unique_ptr<Node> next;
  Node* previous = nullptr;
};
FERRY_DESCRIBE(Node, value, next, (previous, ferry::one));

struct Shape {
  virtual ~Shape() = default;
  std::int16_t id = 0;
};
struct Circle final : Shape {
  double radius = 0;
};
struct Label final : Shape {
  std::string text;
};
FERRY_DESCRIBE(Shape, id);
FERRY_DESCRIBE(Circle, (ferry::base<Shape>), radius);
FERRY_DESCRIBE(Label, (ferry::base<Shape>), text);
FERRY_DERIVED(Shape, Circle, Label);

struct Colour {
  std::uint8_t red, green, blue;
};

struct Sample {
  std::uint32_t size = 0;
  Point* points = nullptr;
  Point* cursor = nullptr;
  const char* note = nullptr;
  std::span<float> window;
  std::string title;
  std::vector<bool> flags;
  std::vector<std::uint16_t> bins;
  std::map<std::string, std::vector<int>> index;
  std::list<std::int64_t> history;
  std::array<std::optional<Colour>, 2> colours;
  std::vector<std::variant<int, std::string>> cells;
  std::tuple<char, double> pair;
  std::shared_ptr<Label> first_owner;
  std::shared_ptr<Label> second_owner;
  std::unique_ptr<Shape> shape;
  std::unique_ptr<Node> list;
  void* cache = nullptr;
};
FERRY_DESCRIBE(Sample, size, (points, ferry::array(self.size)), (cursor, ferry::into(self.points)),
               (note, ferry::c_string), window, title, flags, (bins, ferry::capacity(4)), index,
               history, colours, cells, pair, first_owner, second_owner, shape, list,
               (cache, ferry::skip));

/// A `Sample`, and the memory that its raw pointers lead to.
struct Specimen {
  Specimen();
  Specimen(const Specimen&) = delete;
  Specimen& operator=(const Specimen&) = delete;

  std::array<float, 6> coordinates = {1, 2, 3, 0.1F, -5, 6e20F};
  std::array<Point, 2> points;
  std::string note = "a \"note\"";
  Sample root;
};

/// The options that a `Sample` is packed with.
inline constexpr ferry::options<Limits> options{.context = {3}, .spare = 32};

ferry::arena<Sample> pack(const Specimen& specimen);

/// Reads all that the description promises through the accessors, and writes it down.
std::string read_all(const ferry::flat<Sample>& root, int dimensions);

}  // namespace sample
