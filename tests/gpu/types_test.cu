// Standard containers, classes and alternatives, as kernels see them and as they come back.

#include <cuda_fp16.h>

#include <array>
#include <complex>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

#include "tests/gpu/on_gpu.cuh"

namespace {

using Types = gpu_test::on_gpu;
using ints = std::vector<int>;

template <class T>
void run(void (*kernel)(ferry::flat<T>*), T& object, int threads = 1) {
  auto on_gpu = ferry::upload(object);
  kernel<<<1, threads>>>(on_gpu.root());
  on_gpu.download(object);
}

/// Larger than any object that nvcc allows in a constant expression.
struct Vast {
  char bytes[1 << 28];
  ints values;
};
FERRY_DESCRIBE(Vast, bytes, values);
static_assert(sizeof(ferry::flat<Vast>) == sizeof(Vast::bytes) + 16);

struct Terse {
  std::vector<ints> rows;
};
FERRY_DESCRIBE(Terse, (rows, ferry::each(ferry::compact)));

__global__ void double_and_swap(ferry::flat<Terse>* terse) {
  auto& mine = terse->rows[threadIdx.x];
  for (int& value : mine) value *= 2;
  __syncthreads();
  if (threadIdx.x % 2 == 0) swap(mine, terse->rows[threadIdx.x + 1]);
}

TEST_F(Types, CompactVectors) {
  Terse terse;
  std::vector<ints> expected(100);
  for (int i = 0; i != 100; ++i) {
    terse.rows.emplace_back(i % 7, i);
    expected[i ^ 1].assign(i % 7, 2 * i);
  }
  run(double_and_swap, terse, 100);
  EXPECT_EQ(terse.rows, expected);
}

struct Sequences {
  std::vector<ints> nested;
  std::string text;
  std::string_view view;
  std::array<ints, 2> pair;
  std::span<int> window;
  std::deque<int> queue;
  std::list<std::string> names;
  std::vector<bool> flags;
};
FERRY_DESCRIBE(Sequences, nested, text, view, pair, window, queue, names, flags);

__global__ void edit_sequences(ferry::flat<Sequences>* all) {
  all->flags[threadIdx.x] = threadIdx.x % 3 == 0;
  if (threadIdx.x > 0) return;
  for (auto& row : all->nested) {
    for (int& value : row) value *= 2;
  }
  all->text[0] = all->view[1];
  all->pair[1][0] = static_cast<int>(all->pair[0].size());
  all->window[0] += 1;
  for (int& value : all->queue) value = -value;
  for (auto& name : all->names) name[0] = name == "bee" ? 'B' : '?';
}

TEST_F(Types, Sequences) {
  Sequences all{{{1, 2, 3}, {}, {4}},  "cat", "abc", {{{0, 0}, {0}}}, {}, {1, 2}, {"ant", "bee"},
                std::vector<bool>(256)};
  all.window = std::span(all.nested[0]).subspan(1);
  run(edit_sequences, all, 256);
  EXPECT_EQ(all.nested, (std::vector<ints>{{2, 5, 6}, {}, {8}}));
  EXPECT_EQ(all.text, "bat");
  EXPECT_EQ(all.pair[1][0], 2);
  EXPECT_EQ(all.queue, (std::deque{-1, -2}));
  EXPECT_EQ(all.names, (std::list<std::string>{"?nt", "Bee"}));
  for (int i = 0; i < 256; ++i) EXPECT_EQ(all.flags[i], i % 3 == 0);
}

struct Lookups {
  std::map<std::string, int> ordered;
  std::unordered_map<int, ints> hashed;
  std::set<int> primes;
  std::unordered_set<std::string> words;
  std::string key;
  ints found;
};
FERRY_DESCRIBE(Lookups, ordered, hashed, primes, words, key, found);

__global__ void look_up(ferry::flat<Lookups>* all) {
  all->ordered.find(all->key)->second += 10;
  all->hashed.find(7)->second[1] = all->ordered.find("one")->second;
  all->found[0] = all->primes.find(5) != all->primes.end();
  all->found[1] = all->primes.find(4) != all->primes.end();
  all->found[2] = all->words.find(all->key) != all->words.end();
  all->found[3] = all->words.find("tw") != all->words.end();
}

TEST_F(Types, MapsAndSets) {
  Lookups all{{{"one", 1}, {"two", 2}},
              {{3, {}}, {7, {0, 0}}},
              {2, 3, 5},
              {"two", "six"},
              "two",
              ints(4, -1)};
  run(look_up, all);
  EXPECT_EQ(all.ordered, (std::map<std::string, int>{{"one", 1}, {"two", 12}}));
  EXPECT_EQ(all.hashed.at(7), (ints{0, 1}));
  EXPECT_EQ(all.found, (ints{1, 0, 1, 0}));
}

struct Owner {
  int value = 0;
  std::unique_ptr<Owner> left, right;
  std::shared_ptr<int> shared;
  std::weak_ptr<int> watcher;
};
FERRY_DESCRIBE(Owner, value, left, right, shared, watcher);

__global__ void swap_children(ferry::flat<Owner>* top) {
  swap(top->left, top->right);
  *top->right->shared += 1;
  *top->shared += 1;
  top->value = *top->watcher + (top->right->watcher ? 100 : 0);
}

TEST_F(Types, SmartPointersKeepTheirOwnership) {
  Owner top;
  top.left = std::make_unique<Owner>();
  top.watcher = top.left->shared = top.shared = std::make_shared<int>(5);
  const Owner* child = top.left.get();
  run(swap_children, top);
  EXPECT_EQ(top.left, nullptr);
  EXPECT_EQ(top.right.get(), child);
  EXPECT_EQ(top.value, 7);
  EXPECT_EQ(top.shared.use_count(), 2);
}

struct Values {
  std::optional<ints> present, absent;
  std::pair<int, std::string> pair;
  std::tuple<char, ints, double> tuple;
  std::complex<float> complex;
  float4 vector;
  __half half;
};
FERRY_DESCRIBE(Values, present, absent, pair, tuple, complex, vector, half);

__global__ void edit_values(ferry::flat<Values>* all) {
  (*all->present)[0] = all->absent ? -1 : 1;
  all->pair.first = static_cast<int>(all->pair.second.size());
  ferry::get<2>(all->tuple) = ferry::get<1>(all->tuple)[0];
  all->vector.w = all->complex.imag();
  all->half = __float2half(all->vector.x);
}

TEST_F(Types, OptionalsTuplesAndCudaTypes) {
  Values all{ints{0}, {}, {0, "four"}, {'a', {9}, 0.0}, {1, 2}, {0.5F, 0, 0, 0}, __half(0.0F)};
  run(edit_values, all);
  EXPECT_EQ(all.present, ints{1});
  EXPECT_EQ(all.pair.first, 4);
  EXPECT_EQ(std::get<2>(all.tuple), 9.0);
  EXPECT_EQ(all.vector.w, 2);
  EXPECT_EQ(__half2float(all.half), 0.5F);
}

struct Shape {
  virtual ~Shape() = default;
  int measure = 0;
};
struct Square : Shape {
  int side = 3;
};
struct Path : Shape {
  ints steps{1, 2, 4};
};
FERRY_DESCRIBE(Shape, measure);
FERRY_DESCRIBE(Square, measure, side);
FERRY_DESCRIBE(Path, measure, steps);
FERRY_DERIVED(Shape, Square, Path);

struct Tagged {
  int tag;
  union {
    int number;
    int* numbers;
  };
};
FERRY_DESCRIBE(Tagged, tag, (number, ferry::when(self.tag == 0)),
               (numbers, ferry::when(self.tag == 1, ferry::array(2))));

struct Choices {
  std::vector<std::unique_ptr<Shape>> shapes;
  std::vector<std::variant<int, ints>> variants;
  std::vector<Tagged> unions;
};
FERRY_DESCRIBE(Choices, shapes, variants, unions);

struct measurer {
  __device__ void operator()(ferry::flat<Square>& square) const {
    square.measure = 4 * square.side;
  }
  __device__ void operator()(ferry::flat<Path>& path) const {
    for (const int step : path.steps) path.measure += step;
  }
  __device__ void operator()(int& value) const { ++value; }
  __device__ void operator()(ferry::flat<ints>& values) const { ++values[1]; }
};

__global__ void dispatch(ferry::flat<Choices>* all) {
  ferry::visit(measurer{}, all->shapes[threadIdx.x]);
  ferry::visit(measurer{}, all->variants[threadIdx.x]);
  auto& tagged = all->unions[threadIdx.x];
  ++(tagged.tag == 0 ? tagged.number : tagged.numbers[1]);
}

TEST_F(Types, HierarchiesVariantsAndUnions) {
  int numbers[] = {1, 2};
  Choices all{{}, {1, ints{2, 3}}, {{.tag = 0, .number = 7}, {.tag = 1, .numbers = numbers}}};
  all.shapes.push_back(std::make_unique<Square>());
  all.shapes.push_back(std::make_unique<Path>());
  run(dispatch, all, 2);
  EXPECT_EQ(all.shapes[0]->measure, 12);
  EXPECT_EQ(all.shapes[1]->measure, 7);
  EXPECT_EQ(all.variants, (std::vector<std::variant<int, ints>>{2, ints{2, 4}}));
  EXPECT_EQ(all.unions[0].number, 8);
  EXPECT_EQ(numbers[1], 3);
}

class alignas(128) Account {
 public:
  const ints& history() const { return history_; }

 private:
  FERRY_FRIEND(Account);
  const int id_ = 5;
  ints history_{0, 1};
};
// NOLINTNEXTLINE(readability-identifier-naming): the flat struct's public members keep these names
FERRY_DESCRIBE(Account, id_, history_);

__global__ void audit(ferry::flat<Account>* account) {
  account->history_[0] = account->id_;
  account->history_[1] = static_cast<int>(reinterpret_cast<std::uintptr_t>(account) % 128);
}

TEST_F(Types, PrivateConstAndAlignedMembers) {
  Account account;
  run(audit, account);
  EXPECT_EQ(account.history(), (ints{5, 0}));
}

struct Ring {
  int visits;
  Ring* next;
};
FERRY_DESCRIBE(Ring, visits, (next, ferry::one));

__global__ void go_round_and_unlink(ferry::flat<Ring>* first) {
  auto* at = first;
  for (int i = 0; i < 7; ++i, at = at->next) ++at->visits;
  first->next = first->next->next;
}

TEST_F(Types, CyclesAndRelinking) {
  Ring a{}, c{0, &a}, b{0, &c};
  a.next = &b;
  run(go_round_and_unlink, a);
  EXPECT_EQ(a.visits, 3);
  EXPECT_EQ(c.visits, 2);
  EXPECT_EQ(a.next, &c);
}

}  // namespace
