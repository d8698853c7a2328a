// Rules that read `parent`, `root` and `context`.

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/errors.h"

namespace {

using ferry::flat;

struct Point {
  float* position;
};
struct Cloud {
  int dim;
  Point inside;
  Point* pointed;
  std::vector<Point> listed;
  std::map<int, std::optional<Point>> keyed;
};
FERRY_DESCRIBE(Point, (position, ferry::array(parent.dim)));
FERRY_DESCRIBE(Cloud, dim, inside, (pointed, ferry::one), listed, keyed);

TEST(Scopes, ParentIsTheDescribedHolderThroughAnyContainer) {
  std::vector<std::vector<float>> rows(4, {1, 2});
  Point pointed{rows[1].data()};
  Cloud cloud{2, {rows[0].data()}, &pointed, {{rows[2].data()}}, {{7, Point{rows[3].data()}}}};
  auto arena = ferry::pack(cloud);
  flat<Cloud>& root = *ferry::open<Cloud>(arena.bytes()).root();
  for (auto* point :
       {&root.inside, root.pointed.get(), root.listed.data(), &*root.keyed.find(7)->second}) {
    point->position[1] = 20;
  }
  arena.unpack(cloud);
  EXPECT_EQ(rows, std::vector<std::vector<float>>(4, {1, 20}));
}

TEST(Scopes, ParentsOfASharedObjectMustAgree) {
  float position[3] = {};
  Point shared{position};
  std::vector<Cloud> clouds(2, {2, {position}, &shared, {}, {}});
  const auto arena = ferry::pack(clouds);
  EXPECT_TRUE((*arena.root())[0].pointed == (*arena.root())[1].pointed);
  clouds[1].dim = 3;
  EXPECT_FERRY_ERROR(ferry::pack(clouds), "[1].pointed.position", "[0].pointed.position", "agree");
}

struct Cell {
  double* state;
  Cell* next;
};
struct Grid {
  int species;
  Cell* first;
};
FERRY_DESCRIBE(Cell, (state, ferry::array(root.species)), (next, ferry::one));
FERRY_DESCRIBE(Grid, species, (first, ferry::one));

TEST(Scopes, RootIsReadFromAnyDepth) {
  double states[2][3] = {{1, 2, 3}, {4, 5, 6}};
  Cell second{states[1], nullptr};
  Cell first{states[0], &second};
  Grid grid{3, &first};
  auto arena = ferry::pack(grid);
  ferry::open<Grid>(arena.bytes()).root()->first->next->state[2] = 60;
  arena.unpack(grid);
  EXPECT_EQ(states[1][2], 60);
}

struct Limits {
  char unused;
  int width;
};
struct Row {
  int* cells;
};
FERRY_DESCRIBE(Row, (cells, ferry::array(context.width)));

TEST(Scopes, ContextIsKeptInTheArena) {
  int cells[] = {1, 2, 3};
  Row row{cells};
  auto arena = ferry::pack(row, ferry::options{.context = Limits{0, 3}});
  ferry::open<Row, Limits>(arena.bytes()).root()->cells[2] = 30;
  arena.unpack(row);
  EXPECT_EQ(cells[2], 30);
}

TEST(Scopes, ContextFromElsewhereDoesNotSizeTheDestination) {
  int sent[] = {1, 2, 3};
  const auto arena = ferry::pack(Row{sent}, ferry::options{.context = Limits{0, 3}});
  const auto view = ferry::open<Row, Limits>(arena.bytes());
  std::vector<int> cells(2);
  Row row{cells.data()};
  EXPECT_FERRY_ERROR(view.unpack(row), "Row.cells", "unpack(object, context)");
  EXPECT_FERRY_ERROR(view.unpack(row, Limits{0, 2}), "another context");
  EXPECT_FERRY_ERROR(view.context<int>(), "another type");

  cells.resize(view.context<Limits>().width);
  row.cells = cells.data();
  view.unpack(row, Limits{0, 3});
  EXPECT_EQ(cells, (std::vector{1, 2, 3}));
}

struct Extent {
  unsigned width;
  unsigned height;
};
struct Image {
  char* pixels;
};
FERRY_DESCRIBE(Extent, width, height);
FERRY_DESCRIBE(Image, (pixels, ferry::array(context.width* context.height)));

TEST(Scopes, DescribedContextHasCheckedArithmetic) {
  const ferry::options options{.context = Extent{1U << 16, 1U << 16}};
  EXPECT_FERRY_ERROR(ferry::pack(Image{nullptr}, options), "a count of 4294967296");
}

}  // namespace
