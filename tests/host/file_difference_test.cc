// A file of another type names the first difference.

#include <ferry/file.h>

#include <cstdint>
#include <list>
#include <string>
#include <vector>

#include "tests/host/file_folder.h"

namespace file_tests {
namespace {

// Declares a version of `Hit`, and an `Event` that holds some, in a namespace of their own.
#define VERSION(name, members, ...)                \
  namespace name {                                 \
  struct Hit {                                     \
    members                                        \
  };                                               \
  FERRY_DESCRIBE(Hit, __VA_ARGS__);                \
  struct Event {                                   \
    std::vector<Hit> hits;                         \
    Event* next;                                   \
  };                                               \
  FERRY_DESCRIBE(Event, hits, (next, ferry::one)); \
  }

// clang-format off
VERSION(saved, int n; float* e;, n, (e, ferry::array(self.n + 1)))
VERSION(respaced, std::int32_t n; float* e;, n, (e, ferry::array( self.n+1 )))
VERSION(retyped, int n; double* e;, n, (e, ferry::array(self.n + 1)))
VERSION(made_const, int n; const float* e;, n, (e, ferry::array(self.n + 1)))
VERSION(new_rule, int n; float* e;, n, (e, ferry::array(self.n)))
VERSION(renamed, int n; float* energy;, n, (energy, ferry::array(self.n + 1)))
VERSION(added, int n; int id; float* e;, n, id, (e, ferry::array(self.n + 1)))
VERSION(removed, int n;, n)
// clang-format on

namespace narrow {
struct Cell {
  char tag;
  int id;
};
FERRY_DESCRIBE(Cell, tag, id);
}  // namespace narrow

namespace wide {
struct Cell {
  char tag;
  alignas(8) int id;
};
FERRY_DESCRIBE(Cell, tag, id);
}  // namespace wide

class Difference : public folder_test {
 protected:
  Difference() { ferry::save(ferry::pack(saved::Event{}), path); }

  /// The cause in the message from loading the file as a `T`.
  template <class T, class Context = ferry::none>
  std::string loading() const {
    std::string message = error_of([&] { ferry::load<T, Context>(path); });
    if (!message.starts_with(path.string() + ": ")) return message;
    const std::size_t start = path.string().size() + 2;
    return message.substr(start, message.find(';') - start);
  }
};

TEST_F(Difference, IsNoneForSpacesAliasesAndNamespaces) {
  EXPECT_EQ(loading<respaced::Event>(), "no error");
}

TEST_F(Difference, InAMembersType) {
  EXPECT_EQ(loading<retyped::Event>(), "Hit.e is f32* in the file, and f64* in this program");
  EXPECT_EQ(loading<made_const::Event>(),
            "Hit.e is f32* in the file, and const f32* in this program");
}

TEST_F(Difference, InARule) {
  EXPECT_EQ(
      loading<new_rule::Event>(),
      "the rule of Hit.e is ferry::array(self.n + 1) in the file, and ferry::array(self.n) in "
      "this program");
}

TEST_F(Difference, InTheListOfMembers) {
  EXPECT_EQ(loading<renamed::Event>(),
            "member 2 of Hit is e in the file, and energy in this program");
  EXPECT_EQ(loading<added::Event>(), "Hit.id is in this program, and not in the file");
  EXPECT_EQ(loading<removed::Event>(), "Hit.e is in the file, and not in this program");
}

TEST_F(Difference, InTheRootOrTheContext) {
  EXPECT_EQ(loading<std::vector<std::string>>(),
            "the root is Event in the file, and vector<string> in this program");
  EXPECT_EQ((loading<saved::Event, narrow::Cell>()),
            "the context is absent in the file, and Cell in this program");
}

TEST_F(Difference, InTheKindOfContainer) {
  ferry::save(ferry::pack(std::vector{1}), path);
  EXPECT_EQ(loading<std::list<int>>(),
            "the root is vector<i32> in the file, and list<i32> in this program");
}

TEST_F(Difference, InLayoutAlone) {
  ferry::save(ferry::pack(narrow::Cell{}), path);
  EXPECT_EQ(loading<wide::Cell>(), "the offset of Cell.id is 4 in the file, and 8 in this program");
}

}  // namespace
}  // namespace file_tests
