// Five deep-copy problems that CUDA programmers keep meeting. Each kernel is written once, and
// runs on accessors and on the user's own types.

#include <cstdlib>
#include <memory>
#include <numeric>
#include <vector>

#include "tests/gpu/on_gpu.cuh"

namespace {

struct accessors {
  template <class... Args>
  static auto upload(Args&&... args) {
    return ferry::upload(args...);
  }
  static auto* root(auto& arena) { return arena.root(); }
};

struct native {
  template <class... Args>
  static auto upload(Args&&... args) {
    return ferry::upload_native(args...);
  }
  static auto* root(auto& arena) { return arena.get(); }
};

template <class Mode>
using Classic = gpu_test::on_gpu;
using modes = testing::Types<accessors, native>;
TYPED_TEST_SUITE(Classic, modes);

using ints = std::vector<int>;

struct Record {
  int a, b;
  int* values;
};
FERRY_DESCRIBE(Record, a, b, (values, ferry::array(3)));

template <class R>
__global__ void add_one(R* record) {
  ++record->values[threadIdx.x];
  if (threadIdx.x == 0) ++record->a, ++record->b;
}

TYPED_TEST(Classic, StructWithAPointer) {
  ints values{1, 2, 3};
  Record record{10, 20, values.data()};
  auto on_gpu = TypeParam::upload(record);
  add_one<<<1, 3>>>(TypeParam::root(on_gpu));
  on_gpu.download(record);
  EXPECT_EQ(record.a, 11);
  EXPECT_EQ(record.b, 21);
  EXPECT_EQ(record.values, values.data());
  EXPECT_EQ(values, (ints{2, 3, 4}));
}

template <class T>
struct Array {
  T* data;
  int count;
};
FERRY_DESCRIBE_TEMPLATE((class T), (Array<T>), (data, ferry::array(self.count)), count);

struct Wrapper {
  Array<int> whole;
  Array<float> real;
};
FERRY_DESCRIBE(Wrapper, whole, real);

__constant__ void* wrapper_symbol;

template <class W>
__global__ void double_through_symbol() {
  auto* wrapper = static_cast<W*>(wrapper_symbol);
  for (int i = 0; i < wrapper->whole.count; ++i) wrapper->whole.data[i] *= 2;
  for (int i = 0; i < wrapper->real.count; ++i) wrapper->real.data[i] *= 2;
}

TYPED_TEST(Classic, TemplatesBehindASymbol) {
  ints whole{1, 2, 3}, other_whole(3);
  std::vector<float> real{0.5F, 1.5F}, other_real(2);
  Wrapper wrapper{{whole.data(), 3}, {real.data(), 2}};
  auto on_gpu = TypeParam::upload(wrapper);
  auto* root = TypeParam::root(on_gpu);
  ASSERT_EQ(cudaMemcpyToSymbol(wrapper_symbol, &root, sizeof(void*)), cudaSuccess);
  double_through_symbol<std::remove_pointer_t<decltype(root)>><<<1, 1>>>();

  Wrapper other{{other_whole.data(), 3}, {other_real.data(), 2}};
  on_gpu.download(other);
  EXPECT_EQ(other_whole, (ints{2, 4, 6}));
  EXPECT_EQ(other_real, (std::vector<float>{1, 3}));
  EXPECT_EQ(whole, (ints{1, 2, 3}));

  on_gpu.download(wrapper);
  EXPECT_EQ(whole, other_whole);
  EXPECT_EQ(real, other_real);
}

struct Limits {
  int capacity;
};
struct Bin {
  int* items;
  int count;
};
FERRY_DESCRIBE(Bin, (items, ferry::array(self.count).capacity(context.capacity)), count);

template <class Bins>
__global__ void distribute(Bins* bins) {
  for (int value = 1; value <= 5; ++value) {
    auto& bin = (*bins)[value & 1];
    bin.items[bin.count++] = value;
  }
}

TYPED_TEST(Classic, HistogramBinsThatStartEmpty) {
  const int capacity = 5;
  std::vector<ints> storage(8, ints(capacity));
  Bin bins[8];
  for (int i = 0; i < 8; ++i) bins[i] = {storage[i].data(), 0};
  auto on_gpu = TypeParam::upload(bins, ferry::options{.context = Limits{capacity}});
  distribute<<<1, 1>>>(TypeParam::root(on_gpu));
  on_gpu.download(bins);
  EXPECT_EQ(ints(bins[0].items, bins[0].items + bins[0].count), (ints{2, 4}));
  EXPECT_EQ(ints(bins[1].items, bins[1].items + bins[1].count), (ints{1, 3, 5}));
  for (int i = 2; i < 8; ++i) EXPECT_EQ(bins[i].count, 0);
}

struct Node {
  int dimensions;
  double* position;
};
struct Graph {
  int node_count, boundary_count;
  Node* nodes;
  unsigned* boundary;
};
FERRY_DESCRIBE(Node, dimensions, (position, ferry::array(self.dimensions)));
FERRY_DESCRIBE(Graph, node_count, boundary_count, (nodes, ferry::array(self.node_count)),
               (boundary, ferry::array(self.boundary_count)));

template <class G>
__global__ void shift_boundary(G* graph) {
  auto& node = graph->nodes[graph->boundary[threadIdx.x]];
  for (int i = 0; i < node.dimensions; ++i) node.position[i] += 10;
}

TYPED_TEST(Classic, GraphOfRaggedNodes) {
  std::vector<std::vector<double>> positions{{1}, {2, 3}, {4, 5, 6}};
  std::vector<Node> nodes;
  nodes.reserve(positions.size());
  for (auto& at : positions) nodes.push_back({static_cast<int>(at.size()), at.data()});
  unsigned boundary[] = {2, 0};
  Graph graph{3, 2, nodes.data(), boundary};
  const void* on_device = nullptr;
  {
    auto on_gpu = TypeParam::upload(graph);
    on_device = TypeParam::root(on_gpu);
    shift_boundary<<<1, 2>>>(TypeParam::root(on_gpu));
    on_gpu.download(graph);
  }
  EXPECT_EQ(positions, (std::vector<std::vector<double>>{{11}, {2, 3}, {14, 15, 16}}));

  ferry::release_caches();
  cudaPointerAttributes attributes{};
  ASSERT_EQ(cudaPointerGetAttributes(&attributes, on_device), cudaSuccess);
  EXPECT_EQ(attributes.type, cudaMemoryTypeUnregistered);
}

struct Parameter {
  float* weight;
  float* momentum;
};
struct Optimiser {
  int count;
  float *weights, *momenta;
  Parameter *parameters, *results;
};
FERRY_DESCRIBE(Parameter, (weight, ferry::one), (momentum, ferry::one));
FERRY_DESCRIBE(Optimiser, count,
               ((weights, momenta, parameters, results), ferry::array(self.count)));

template <class O>
__global__ void copy_reversed(O* optimiser) {
  auto& parameter = optimiser->parameters[threadIdx.x];
  if (parameter.momentum) *parameter.weight += *parameter.momentum;
  optimiser->results[optimiser->count - 1 - threadIdx.x] = parameter;
}

TYPED_TEST(Classic, RecordsThatPointIntoSharedArrays) {
  float weights[] = {1, 2, 3}, momenta[] = {10, 20, 30};
  Parameter parameters[3]{}, results[3]{};
  for (int i = 0; i < 3; ++i) parameters[i].weight = &weights[i];
  Optimiser optimiser{3, weights, momenta, parameters, results};

  auto on_gpu = TypeParam::upload(optimiser);
  copy_reversed<<<1, 3>>>(TypeParam::root(on_gpu));
  on_gpu.download(optimiser);
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(results[2 - i].weight, &weights[i]);
    EXPECT_EQ(results[i].momentum, nullptr);
  }

  for (int i = 0; i < 3; ++i) parameters[i].momentum = &momenta[i];
  on_gpu.update(optimiser);
  copy_reversed<<<1, 3>>>(TypeParam::root(on_gpu));
  on_gpu.download(optimiser);
  for (int i = 0; i < 3; ++i) {
    ASSERT_EQ(results[2 - i].momentum, &momenta[i]);
    EXPECT_EQ(*results[2 - i].weight, 11 * (i + 1));
  }
}

}  // namespace
