#pragma once

#include <ferry/cuda.h>

#include <cstddef>
#include <numeric>
#include <string>
#include <vector>

#include "tests/mock_cuda/fake_runtime.h"

// A type with a member of each direction, for the tests of transfers.

namespace fluids {

using ints = std::vector<int>;

struct Cell {
  int mass = 0;
  ints tags;

  bool operator==(const Cell&) const = default;
};
FERRY_DESCRIBE(Cell, mass, tags);

struct Fluid {
  int time = 0;
  int step = 0;
  ints walls;
  ints speeds;
  std::vector<Cell> cells;
  ints events;
  ints sums;
  ints work;
  std::string name;

  bool operator==(const Fluid&) const = default;
};
FERRY_DESCRIBE(Fluid, time, step, (walls, ferry::in), speeds, cells, (events, ferry::capacity(8)),
               (sums, ferry::out), (work, ferry::scratch), name);

inline ints counting(std::size_t count, int first = 0) {
  ints values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

inline Fluid make_fluid(std::size_t size = 10) {
  Fluid fluid{1,      2,  counting(size, 100), counting(size, 200),
              {},     {}, ints(size, 7),       ints(size, 9),
              "water"};
  for (int i = 0; i < 5; ++i) fluid.cells.push_back({i, counting(i, 10 * i)});
  return fluid;
}

/// The elements of a flat vector.
inline ints values_of(const ferry::flat<ints>& flat) { return {flat.begin(), flat.end()}; }

/// Lists of one capacity, as a neighbour search fills them.
struct List {
  ints items;

  bool operator==(const List&) const = default;
};
struct Limit {
  int capacity;
};
FERRY_DESCRIBE(List, (items, ferry::capacity(context.capacity)));

inline int copies() { return fake_cuda::calls("cudaMemcpy"); }

inline int allocations() {
  using fake_cuda::calls;
  return calls("cudaMalloc") + calls("cudaHostRegister") + calls("cudaEventCreate") +
         calls("cudaFree");
}

}  // namespace fluids
