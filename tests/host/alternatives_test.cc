// C unions, `void*` with a tag, and virtual hierarchies.

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "tests/support/errors.h"

namespace {

using ferry::flat;

struct Value {
  enum class Kind : std::uint8_t { integer, text, numbers };
  Kind kind;
  int size;
  union {
    int integer;
    const char* text;
    float* numbers;
  };
};
FERRY_DESCRIBE(Value, kind, size, (integer, ferry::when(self.kind == Value::Kind::integer)),
               (text, ferry::when(self.kind == Value::Kind::text, ferry::c_string)),
               (numbers, ferry::when(self.kind == Value::Kind::numbers, ferry::array(self.size))));

TEST(Alternatives, AnonymousUnionFollowsItsTag) {
  float numbers[] = {1, 2};
  std::vector<Value> values = {{Value::Kind::integer, 0, {.integer = 4}},
                               {Value::Kind::text, 0, {.text = "text"}},
                               {Value::Kind::numbers, 2, {.numbers = numbers}}};
  auto arena = ferry::pack(values);
  auto& root = *ferry::open<std::vector<Value>>(arena.bytes()).root();
  EXPECT_STREQ(root[1].text, "text");
  root[0].integer += 1;
  root[2].numbers[1] = 20;
  arena.unpack(values);
  EXPECT_EQ(values[0].integer, 5);
  EXPECT_EQ(numbers[1], 20);

  swap(root[0], root[2]);
  arena.unpack(values);
  EXPECT_EQ(values[0].numbers, numbers);
  EXPECT_EQ(values[2].integer, 5);
}

union Payload {
  double real;
  int* pointer;
};
struct Tagged {
  int tag;
  Payload payload;
};
FERRY_DESCRIBE(Payload, (real, ferry::when(parent.tag == 0)),
               (pointer, ferry::when(parent.tag == 1, ferry::one)));
FERRY_DESCRIBE(Tagged, tag, payload);

TEST(Alternatives, NamedUnionReadsItsParentsTag) {
  int target = 3;
  Tagged tagged{1, {.pointer = &target}};
  auto arena = ferry::pack(tagged);
  arena.root()->payload.real = *arena.root()->payload.pointer;
  arena.root()->tag = 0;
  arena.unpack(tagged);
  EXPECT_EQ(tagged.payload.real, 3);
}

struct Any {
  int tag;
  void* target;
  int size;
  void* blob;
};
FERRY_DESCRIBE(Any, tag, (target, ferry::one.as<void, int, std::string>(self.tag)), size,
               (blob, ferry::array(self.size)));

TEST(Alternatives, VoidPointerFollowsItsTag) {
  std::string text = "text";
  char blob[] = "abc";
  Any any{2, &text, 3, blob};
  auto arena = ferry::pack(any);
  (*arena.root()->target.as<flat<std::string>>())[0] = 'n';
  arena.root()->blob.as<char>()[2] = 'C';
  arena.unpack(any);
  EXPECT_EQ(text, "next");
  EXPECT_STREQ(blob, "abC");

  any.tag = 0;
  const auto without = ferry::pack(any);
  EXPECT_TRUE(without.root()->target == nullptr);
  without.unpack(any);
  EXPECT_EQ(any.target, &text);
  any.tag = 3;
  EXPECT_FERRY_ERROR(ferry::pack(any), "Any.target: its tag is 3");
}

struct Shape {
  virtual ~Shape() = default;
  virtual int area() const = 0;
  int id = 0;
};
struct Labelled {
  virtual ~Labelled() = default;
  std::string label;
};
struct Square : Shape {
  int area() const override { return side * side; }
  int side = 2;
};
struct Group : Labelled, Shape {
  int area() const override { return static_cast<int>(parts.size()); }
  std::vector<std::unique_ptr<Shape>> parts;
};
struct Unlisted : Square {};
struct Scene {
  std::vector<std::unique_ptr<Shape>> shapes;
  std::shared_ptr<Shape> shared;
  const Shape* selected = nullptr;
};
FERRY_DESCRIBE(Shape, id);
FERRY_DESCRIBE(Labelled, label);
FERRY_DESCRIBE(Square, (ferry::base<Shape>), side);
FERRY_DESCRIBE(Group, (ferry::base<Labelled>), (ferry::base<Shape>), parts);
FERRY_DERIVED(Shape, Square, Group);
FERRY_DESCRIBE(Scene, shapes, shared, (selected, ferry::one));

class Hierarchy : public testing::Test {
 protected:
  Hierarchy() {
    auto group = std::make_unique<Group>();
    group->parts.push_back(std::make_unique<Square>());
    scene.shapes.push_back(std::make_unique<Square>());
    scene.shapes.push_back(std::move(group));
    scene.shared = std::make_shared<Group>();
    scene.selected = scene.shapes[1].get();
  }

  Scene scene;
};

TEST_F(Hierarchy, VisitGivesTheRealType) {
  auto arena = ferry::pack(scene);
  flat<Scene>& root = *arena.root();
  for (auto& shape : root.shapes)
    ferry::visit([&](auto& real) { real.id = 1 + shape.index(); }, shape);
  root.shapes[0].get_if<flat<Square>>()->side = 3;
  EXPECT_EQ(root.selected.get(), root.shapes[1].get());
  arena.unpack(scene);
  EXPECT_EQ(scene.shapes[0]->area(), 9);
  EXPECT_EQ(scene.selected->id, 2);
}

TEST_F(Hierarchy, SwappedOwnersKeepTheirObjects) {
  const Shape* const square = scene.shapes[0].get();
  const Shape* const group = scene.shapes[1].get();
  auto arena = ferry::pack(scene);
  swap(arena.root()->shapes[0], arena.root()->shapes[1]);
  arena.root()->selected = arena.root()->shapes[1].get_if<flat<Square>>();
  arena.unpack(scene);
  EXPECT_EQ(scene.shapes[0].get(), group);
  EXPECT_EQ(scene.shapes[1].get(), square);
  EXPECT_EQ(scene.selected, square);
}

TEST_F(Hierarchy, FreshObjectsHaveTheirDynamicTypes) {
  const auto arena = ferry::pack(scene);
  Scene fresh;
  ferry::open<Scene>(arena.bytes()).unpack(fresh);
  EXPECT_EQ(fresh.shapes[0]->area(), 4);
  EXPECT_EQ(fresh.selected, fresh.shapes[1].get());
  EXPECT_EQ(fresh.selected->area(), 1);
  EXPECT_NE(dynamic_cast<Group*>(fresh.shared.get()), nullptr);
}

TEST_F(Hierarchy, UnlistedTypeIsAnErrorAndNeverASlice) {
  scene.shapes[0] = std::make_unique<Unlisted>();
  EXPECT_FERRY_ERROR(ferry::pack(scene), "Scene.shapes[0]", "Unlisted", "FERRY_DERIVED");
  EXPECT_FERRY_ERROR(ferry::pack(*scene.shared), "Group", "slice");
}

}  // namespace
