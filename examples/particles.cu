// Particles fall together into a clump. Each step a kernel lists their neighbours. When the lists
// overflow, Ferry grows them to exactly the size needed and runs the step again.
#include <ferry/cuda.h>
#include <ferry/ferry.h>

#include <algorithm>
#include <cstdio>
#include <random>
#include <vector>

#include "examples/common/processor.cuh"
#include "examples/common/program.h"

using namespace examples;

struct Position {
  int x, y;
};

struct Particle {
  Position at;
  std::vector<unsigned> neighbours;
};
FERRY_DESCRIBE(Particle, at, (neighbours, ferry::capacity(parent.expected_neighbours)));

struct Gas {
  int reach;
  int expected_neighbours;
  std::vector<Particle> particles;
};
FERRY_DESCRIBE(Gas, reach, expected_neighbours, particles);

constexpr int side = 1 << 20;

FERRY_HD bool are_near(Position a, Position b, int reach) {
  const long long dx = a.x - b.x;
  const long long dy = a.y - b.y;
  return dx * dx + dy * dy < 1LL * reach * reach;
}

FERRY_HD Position fallen(Position at) { return {at.x - at.x / 8, at.y - at.y / 8}; }

FERRY_HD void fall(unsigned i, ferry::flat<Gas>* gas) {
  gas->particles[i].at = fallen(gas->particles[i].at);
  gas->particles[i].neighbours.clear();
}

/// Each pair is found once, so many threads append to one list.
FERRY_HD void find_neighbours(unsigned i, Team team, ferry::flat<Gas>* gas) {
  auto& particles = gas->particles;
  for (unsigned other = team.rank; other < i; other += team.size) {
    if (!are_near(particles[i].at, particles[other].at, gas->reach)) continue;
    particles[i].neighbours.push_back(other);
    particles[other].neighbours.push_back(i);
  }
}

void advance(Processor processor, unsigned count, ferry::flat<Gas>* gas) {
  processor.for_each<fall>(count, gas);
  processor.for_each_in_teams<find_neighbours>(count, gas);
}

/// A host arena has no `run`, so this does by hand what that would.
int run_on_cpu(Gas& gas) {
  for (int retries = 0;; ++retries) {
    auto arena = ferry::pack(gas);
    advance({.gpu = false}, gas.particles.size(), arena.root());
    try {
      arena.unpack(gas);
      return retries;
    } catch (const ferry::overflow& full) {
      gas.expected_neighbours = static_cast<int>(2 * full.needed());
    }
  }
}

void report(int step, const Gas& gas, int retries) {
  std::size_t total = 0;
  std::size_t longest = 0;
  for (const Particle& particle : gas.particles) {
    total += particle.neighbours.size();
    longest = std::max(longest, particle.neighbours.size());
  }
  std::printf("%4d %9zu %13zu %8d\n", step, total / 2, longest, retries);
}

Gas scatter(int count) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same gas every run
  std::uniform_int_distribution coordinate(-side / 2, side / 2);
  Gas gas{.reach = side / 150, .expected_neighbours = 4, .particles = std::vector<Particle>(count)};
  for (Particle& particle : gas.particles) particle.at = {coordinate(random), coordinate(random)};
  return gas;
}

/// Whether `gas` is `start` after `steps`, by a plain search of all pairs.
bool is_right(const Gas& gas, Gas start, int steps) {
  for (Particle& particle : start.particles) {
    for (int step = 0; step < steps; ++step) particle.at = fallen(particle.at);
  }
  for (unsigned i = 0; i < start.particles.size(); ++i) {
    std::vector<unsigned> expected;
    for (unsigned other = 0; other < start.particles.size(); ++other) {
      if (other != i && are_near(start.particles[i].at, start.particles[other].at, gas.reach))
        expected.push_back(other);
    }
    std::vector<unsigned> found = gas.particles[i].neighbours;
    std::ranges::sort(found);
    if (found != expected) return false;
  }
  return true;
}

int main(int argc, char** argv) {
  int count = 10'000;
  int steps = 12;
  const std::vector<Flag> flags{{"--particles", &count, "Particles in the gas", 1, 200'000},
                                {"--steps", &steps, "Time steps", 1, 24}};
  return run(argc, argv, "Lists the neighbours of particles that crowd together.", flags,
             [&](bool gpu) {
               Gas gas = scatter(count);
               std::printf("step     pairs  longest list  retries\n");
               if (gpu) {
                 auto on_gpu = ferry::upload(gas);
                 for (int step = 1; step <= steps; ++step) {
                   const int retries = on_gpu.run(
                       gas, [&](ferry::flat<Gas>* root) { advance({.gpu = true}, count, root); });
                   report(step, gas, retries);
                 }
               } else {
                 for (int step = 1; step <= steps; ++step) report(step, gas, run_on_cpu(gas));
               }
               check(is_right(gas, scatter(count), steps), "the neighbour lists");
             });
}
