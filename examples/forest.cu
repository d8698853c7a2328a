// Grows a decision forest of unique_ptr nodes on the CPU, and classifies points with it on the GPU.
#include <ferry/ferry.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>
#include <random>
#include <span>
#include <vector>

#include "examples/common/processor.cuh"
#include "examples/common/program.h"

using namespace examples;

constexpr int classes = 3;

struct Point {
  float features[2];
  int label;
};

/// A split on one feature, or a leaf, which has no children.
struct Node {
  int feature = 0;
  float threshold = 0;
  int label = 0;
  std::unique_ptr<Node> below, above;

  int classify(const Point& point) const {
    if (!below) return label;
    return (point.features[feature] < threshold ? below : above)->classify(point);
  }
};

struct Task {
  std::vector<std::unique_ptr<Node>> trees;
  std::vector<Point> points;
  std::vector<int> answers;
};

FERRY_DESCRIBE(Node, feature, threshold, label, below, above);
FERRY_DESCRIBE(Task, (trees, ferry::in), (points, ferry::in), (answers, ferry::out));

/// Lets every tree vote on point `i`.
FERRY_HD void vote(unsigned i, ferry::flat<Task>* task) {
  const Point& point = task->points[i];
  int votes[classes] = {};
  for (const auto& tree : task->trees) {
    const ferry::flat<Node>* node = tree.get();
    while (node->below) {
      node =
          point.features[node->feature] < node->threshold ? node->below.get() : node->above.get();
    }
    ++votes[node->label];
  }
  int winner = 0;
  for (int label = 1; label < classes; ++label) {
    if (votes[label] > votes[winner]) winner = label;
  }
  task->answers[i] = winner;
}

/// The reference: the host's own trees and member function.
int reference_vote(const Task& task, const Point& point) {
  std::vector<int> votes(classes);
  for (const auto& tree : task.trees) ++votes[tree->classify(point)];
  return std::ranges::max_element(votes) - votes.begin();
}

/// Points on three noisy spiral arms, labelled by arm.
std::vector<Point> spirals(int count, std::mt19937& random) {
  std::uniform_real_distribution<float> radius(0.1F, 1);
  std::normal_distribution<float> noise(0, 0.45F);
  std::vector<Point> points;
  for (int i = 0; i < count; ++i) {
    const int arm = i % classes;
    const float r = radius(random);
    const float angle = 7 * r + 6.2832F * arm / classes + noise(random);
    points.push_back({{r * std::cos(angle), r * std::sin(angle)}, arm});
  }
  return points;
}

/// An extremely randomised tree: it splits at random until the points of each leaf agree.
std::unique_ptr<Node> grow(std::span<Point> points, int depth, std::mt19937& random) {
  auto node = std::make_unique<Node>();
  node->label = points.front().label;
  const auto agrees = [&](const Point& point) { return point.label == node->label; };
  if (depth == 0 || std::ranges::all_of(points, agrees)) return node;

  node->feature = random() % 2;
  const auto value = [&](const Point& point) { return point.features[node->feature]; };
  const auto [low, high] = std::ranges::minmax(points, {}, value);
  node->threshold = std::uniform_real_distribution<float>(value(low), value(high))(random);
  const auto split = std::partition(points.begin(), points.end(), [&](const Point& point) {
    return value(point) < node->threshold;
  });
  if (split == points.begin() || split == points.end()) return node;
  node->below = grow({points.begin(), split}, depth - 1, random);
  node->above = grow({split, points.end()}, depth - 1, random);
  return node;
}

int main(int argc, char** argv) {
  int trees = 64;
  int points = 20000;
  const std::vector<Flag> flags{{"--trees", &trees, "Trees to grow"},
                                {"--points", &points, "Points to classify"}};
  return run(argc, argv, "Classifies points with a decision forest.", flags, [&](bool gpu) {
    std::mt19937 random;
    std::vector<Point> training = spirals(2000, random);
    Task task{{}, spirals(points, random), std::vector<int>(points)};
    for (int tree = 0; tree < trees; ++tree) task.trees.push_back(grow(training, 24, random));

    const Processor processor{gpu};
    processor.round_trip(task, [&](auto* root) { processor.for_each<vote>(points, root); });

    int right = 0;
    std::vector<int> expected;
    for (int i = 0; i < points; ++i) {
      right += task.answers[i] == task.points[i].label;
      expected.push_back(reference_vote(task, task.points[i]));
    }
    std::printf("%d trees put %d of %d new points on the right spiral arm.\n", trees, right,
                points);
    check(task.answers == expected, "the answers");
  });
}
