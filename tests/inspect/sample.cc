#include "tests/inspect/sample.h"

#include <bit>
#include <string_view>
#include <type_traits>

namespace sample {
namespace {

class transcript {
 public:
  template <class... Values>
  void add(const Values&... values) {
    (add_one(values), ...);
  }

  std::string text;

 private:
  template <class T>
  void add_one(const T& value) {
    if constexpr (std::is_same_v<T, float>) {
      add_one(std::bit_cast<std::uint32_t>(value));
    } else if constexpr (std::is_same_v<T, double>) {
      add_one(std::bit_cast<std::uint64_t>(value));
    } else if constexpr (std::is_integral_v<T>) {
      text += std::to_string(value) + ' ';
    } else if constexpr (requires { value.c_str(); }) {
      text.append(value.c_str(), value.size() + 1);
    } else if constexpr (requires { value.second; }) {
      add(value.first, value.second);
    } else if constexpr (requires { value.text; }) {
      add(value.id, value.text);
    } else if constexpr (requires { value.radius; }) {
      add(value.id, value.radius);
    } else {
      add_one(value.size());
      for (const auto& element : value) add_one(element);
    }
  }
};

}  // namespace

Specimen::Specimen() : points{{{coordinates.data()}, {&coordinates[3]}}} {
  root.size = 2;
  root.points = points.data();
  root.cursor = &points[1];
  root.note = note.c_str();
  root.window = std::span(coordinates).subspan(1, 2);
  root.title = "Fähre\n";
  root.flags = {true, false, true};
  root.bins = {7, 8};
  root.index = {{"even", {2, 4}}, {"none", {}}};
  root.history = {-1, std::int64_t{1} << 60};
  root.colours[1] = {255, 128, 0};
  root.cells = {42, "text"};
  root.pair = {'A', 2.5};
  root.second_owner = root.first_owner = std::make_shared<Label>();
  root.first_owner->id = 1;
  root.first_owner->text = "shared";

  auto circle = std::make_unique<Circle>();
  circle->id = 2;
  circle->radius = 0.5;
  root.shape = std::move(circle);

  root.list = std::make_unique<Node>();
  root.list->value = 10;
  root.list->next = std::make_unique<Node>();
  root.list->next->value = 20;
  root.list->next->previous = root.list.get();
}

ferry::arena<Sample> pack(const Specimen& specimen) { return ferry::pack(specimen.root, options); }

std::string read_all(const ferry::flat<Sample>& root, int dimensions) {
  transcript out;
  const auto add = [&](const auto& value) { out.add(value); };
  for (std::uint32_t i = 0; i != root.size; ++i) {
    for (int axis = 0; axis < dimensions; ++axis) add(root.points[i].xyz[axis]);
  }
  if (root.cursor && root.size != 0) add(root.cursor.get() - root.points.get());
  if (root.note) add(std::string_view(root.note.get()));
  out.add(root.window, root.title, root.flags, root.bins, root.bins.capacity(), root.index,
          root.history, root.pair.get<0>(), root.pair.get<1>());
  for (const auto& colour : root.colours) {
    if (colour) out.add(colour->red, colour->green, colour->blue);
  }
  for (const auto& cell : root.cells) cell.visit(add);
  if (root.first_owner) add(*root.first_owner);
  if (root.second_owner) add(*root.second_owner);
  add(root.first_owner == root.second_owner);
  if (root.shape) root.shape.visit(add);

  // A verified list may still be a cycle.
  const auto* node = root.list.get();
  for (int steps = 0; node != nullptr && steps != 100; node = node->next.get(), ++steps) {
    out.add(node->value, node->previous ? node->previous->value : -1);
  }
  return out.text;
}

}  // namespace sample
