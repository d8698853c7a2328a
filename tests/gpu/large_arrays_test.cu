// Arrays that are large enough for sheets and threads, changed by kernels.

#include <vector>

#include "tests/gpu/on_gpu.cuh"

namespace {

using LargeArrays = gpu_test::on_gpu;

constexpr unsigned blocks = 200;
constexpr unsigned threads = 256;
constexpr unsigned rows = blocks * threads;

__device__ unsigned my_row() { return blockIdx.x * blockDim.x + threadIdx.x; }

struct Tape {
  int* begin;
  int* head;
  int size;
};
FERRY_DESCRIBE(Tape, (begin, ferry::array(self.size)), (head, ferry::into(self.begin)), size);

__global__ void mark_heads(ferry::flat<std::vector<Tape>>* tapes, int step) {
  auto& tape = (*tapes)[my_row()];
  *tape.head += 1;
  tape.head = tape.head.get() + step;
}

TEST_F(LargeArrays, CursorsLeadKernelsToTheirElementsAndComeBackMoved) {
  std::vector<std::vector<int>> cells(rows);
  std::vector<Tape> tapes;
  for (std::vector<int>& own : cells) {
    own.resize(3 + tapes.size() % 6);
    tapes.push_back({own.data(), &own[tapes.size() % 3], static_cast<int>(own.size())});
  }
  auto on_gpu = ferry::upload(tapes);
  for (const int step : {0, 1}) {
    mark_heads<<<blocks, threads>>>(on_gpu.root(), step);
    on_gpu.download(tapes);
    for (unsigned i = 0; i != rows; ++i) {
      std::vector<int> expected(3 + i % 6);
      expected[i % 3] = 1 + step;
      ASSERT_EQ(cells[i], expected) << i;
      ASSERT_EQ(tapes[i].head, cells[i].data() + i % 3 + step) << i;
    }
  }
}

struct Hit {
  double energy;
  bool is_kept;

  bool operator==(const Hit&) const = default;
};
using hits = std::vector<Hit>;

struct Detector {
  std::vector<hits> cells;
};
FERRY_DESCRIBE(Detector, (cells, ferry::each(ferry::capacity(8))));

__global__ void flip_and_append(ferry::flat<Detector>* detector) {
  auto& cell = detector->cells[my_row()];
  for (Hit& hit : cell) hit.is_kept = !hit.is_kept;
  for (unsigned k = 0; k != my_row() % 3; ++k) cell.push_back(Hit{0.5 * k, true});
}

TEST_F(LargeArrays, PaddedElementsWithBoolsComeBackWithWhatKernelsAppended) {
  Detector detector;
  for (unsigned i = 0; i != rows; ++i) detector.cells.emplace_back(i % 5, Hit{1.0 * i, i % 2 == 0});
  std::vector<hits> expected = detector.cells;
  auto on_gpu = ferry::upload(detector);
  for (int round = 0; round != 2; ++round) {
    flip_and_append<<<blocks, threads>>>(on_gpu.root());
    on_gpu.download(detector);
    for (unsigned i = 0; i != rows; ++i) {
      for (Hit& hit : expected[i]) hit.is_kept = !hit.is_kept;
      for (unsigned k = 0; k != i % 3; ++k) expected[i].push_back({0.5 * k, true});
      ASSERT_EQ(detector.cells[i], expected[i]) << i;
    }
  }
}

}  // namespace
