// A ray tracer whose scene is ordinary C++: a tree of unique_ptr nodes over a vector of balls,
// which share materials that have virtual functions.
#include <ferry/ferry.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <random>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "examples/common/processor.cuh"
#include "examples/common/program.h"
#include "examples/geometry.h"

using namespace examples;

/// What a material looks like at one point.
struct Finish {
  Vec colour;
  float shine;  ///< The part of the light that it mirrors.
};

struct Material {
  virtual ~Material() = default;
  virtual Finish finish(Vec point) const = 0;
};

struct Paint : Material {
  explicit Paint(Vec rgb) : colour(rgb) {}
  Finish finish(Vec) const override { return {colour, 0}; }
  Vec colour;
};

struct Metal : Material {
  Metal(Vec rgb, float shine) : tint(rgb), polish(shine) {}
  Finish finish(Vec) const override { return {tint, polish}; }
  Vec tint;
  float polish;
};

FERRY_HD bool on_dark_tile(Vec point, float size) {
  return static_cast<int>(floorf(point.x / size) + floorf(point.z / size)) % 2 != 0;
}

struct Tiles : Material {
  Finish finish(Vec point) const override { return {on_dark_tile(point, size) ? dark : light, 0}; }
  Vec dark{0.25F, 0.3F, 0.35F};
  Vec light{0.85F, 0.85F, 0.8F};
  float size = 1.5F;
};

struct Ball {
  Sphere shape;
  std::shared_ptr<Material> material;
};

/// A node of the bounding volume hierarchy: a leaf with a ball, or two children.
struct Node {
  Box box;
  const Ball* ball = nullptr;
  std::unique_ptr<Node> left, right;
};

struct Pixel {
  std::uint8_t red, green, blue;

  /// A GPU fuses multiplications with additions, and so may round the other way.
  bool is_close_to(Pixel p) const {
    return std::max({std::abs(red - p.red), std::abs(green - p.green), std::abs(blue - p.blue)}) <=
           1;
  }
};

struct Scene {
  std::vector<Ball> balls;
  std::unique_ptr<Node> tree;
  int width, height;
  std::vector<Pixel> picture;
};

FERRY_DESCRIBE(Paint, colour);
FERRY_DESCRIBE(Metal, tint, polish);
FERRY_DESCRIBE(Tiles, dark, light, size);
FERRY_DERIVED(Material, Paint, Metal, Tiles);
FERRY_DESCRIBE(Ball, shape, material);
FERRY_DESCRIBE(Node, box, (ball, ferry::one), left, right);
FERRY_DESCRIBE(Scene, (balls, ferry::in), (tree, ferry::in), width, height, (picture, ferry::out));

/// What a ray meets first.
struct Hit {
  float distance = far_away;
  Vec centre{};
  Finish finish{};
};

/// Kernels have no virtual calls to make: ferry::visit picks the overload for the dynamic type.
struct FinishAt {
  Vec point;
  FERRY_HD Finish operator()(const ferry::flat<Paint>& paint) const { return {paint.colour, 0}; }
  FERRY_HD Finish operator()(const ferry::flat<Metal>& m) const { return {m.tint, m.polish}; }
  FERRY_HD Finish operator()(const ferry::flat<Tiles>& tiles) const {
    return {on_dark_tile(point, tiles.size) ? tiles.dark : tiles.light, 0};
  }
};

/// Walks the flat tree.
FERRY_HD Hit cast(const ferry::flat<Scene>& scene, Ray ray) {
  const ferry::flat<Ball>* nearest = nullptr;
  float limit = far_away;
  const ferry::flat<Node>* stack[33] = {scene.tree.get()};  // The tree is balanced.
  for (int depth = 1; depth > 0;) {
    const ferry::flat<Node>& node = *stack[--depth];
    if (!node.box.is_hit(ray, limit)) continue;
    if (!node.ball) {
      stack[depth++] = node.left.get();
      stack[depth++] = node.right.get();
    } else if (const float distance = node.ball->shape.distance(ray); distance < limit) {
      limit = distance;
      nearest = node.ball.get();
    }
  }
  if (!nearest) return {};
  const Vec point = ray.origin + ray.direction * limit;
  return {limit, nearest->shape.centre, ferry::visit(FinishAt{point}, nearest->material)};
}

/// The reference: tries each of the host's balls, and makes a virtual call.
Hit cast(const Scene& scene, Ray ray) {
  Hit hit;
  for (const Ball& ball : scene.balls) {
    if (const float distance = ball.shape.distance(ray); distance < hit.distance) {
      const Vec point = ray.origin + ray.direction * distance;
      hit = {distance, ball.shape.centre, ball.material->finish(point)};
    }
  }
  return hit;
}

/// Follows one pixel's ray through up to four mirrors, under a sun that throws shadows.
#pragma nv_exec_check_disable  // With a host Scene, it is called only on the host.
template <class AnyScene>
FERRY_HD Pixel shade(const AnyScene& scene, int pixel) {
  const int row = pixel / scene.width;
  const float x = (pixel % scene.width + 0.5F) / scene.width - 0.5F;
  const float y = (0.5F * scene.height - row - 0.5F) / scene.width;
  const Vec sun = unit({-1, 1.5F, -0.8F});
  Ray ray{{0, 2.2F, -9}, unit({x, y - 0.17F, 1})};
  Vec light{0, 0, 0};
  Vec filter{1, 1, 1};
  for (int bounce = 0; bounce < 5; ++bounce) {
    const Hit hit = cast(scene, ray);
    if (hit.distance == far_away) {
      light = light + filter * (Vec{0.7F, 0.8F, 1} - Vec{0.5F, 0.4F, 0} * fabsf(ray.direction.y));
      break;
    }
    const Vec normal = unit(ray.origin + ray.direction * hit.distance - hit.centre);
    const Vec point = ray.origin + ray.direction * hit.distance + normal * 0.002F;
    const bool sunlit = cast(scene, {point, sun}).distance == far_away;
    const float brightness = 0.2F + (sunlit ? 0.8F * fmaxf(dot(normal, sun), 0) : 0);
    light = light + filter * hit.finish.colour * (brightness * (1 - hit.finish.shine));
    if (hit.finish.shine == 0) break;
    filter = filter * hit.finish.colour * hit.finish.shine;
    ray = {point, unit(ray.direction - normal * (2 * dot(ray.direction, normal)))};
  }
  const auto byte = [](float value) { return static_cast<std::uint8_t>(255 * sqrtf(value)); };
  return {byte(light.x), byte(light.y), byte(light.z)};
}

FERRY_HD void render(unsigned pixel, ferry::flat<Scene>* scene) {
  scene->picture[pixel] = shade(*scene, pixel);
}

/// Halves the balls, along x and z in turn, which reorders them.
std::unique_ptr<Node> build_tree(std::span<Ball> balls, bool along_x = true) {
  auto node = std::make_unique<Node>();
  if (balls.size() == 1) {
    node->box = balls[0].shape.box();
    node->ball = balls.data();
    return node;
  }
  const auto middle = balls.begin() + balls.size() / 2;
  std::ranges::nth_element(balls, middle, {}, [&](const Ball& ball) {
    return along_x ? ball.shape.centre.x : ball.shape.centre.z;
  });
  node->left = build_tree({balls.begin(), middle}, !along_x);
  node->right = build_tree({middle, balls.end()}, !along_x);
  node->box = {lower(node->left->box.low, node->right->box.low),
               upper(node->left->box.high, node->right->box.high)};
  return node;
}

/// Three large balls and `count` small ones, on a tiled globe.
std::vector<Ball> scatter_balls(int count) {
  const std::shared_ptr<Material> materials[] = {
      std::make_shared<Metal>(Vec{0.9F, 0.9F, 0.95F}, 0.9F),
      std::make_shared<Metal>(Vec{0.95F, 0.7F, 0.3F}, 0.7F),
      std::make_shared<Paint>(Vec{0.8F, 0.12F, 0.1F}),
      std::make_shared<Paint>(Vec{0.1F, 0.3F, 0.8F}),
      std::make_shared<Paint>(Vec{0.2F, 0.6F, 0.15F})};
  const Sphere globe{{0, -200, 0}, 200};
  std::vector<Ball> balls{{globe, std::make_shared<Tiles>()}};
  const auto place = [&](float x, float z, float radius, int material) {
    const Vec centre = globe.centre + unit({x, globe.radius, z}) * (globe.radius + radius);
    balls.push_back({{centre, radius}, materials[material]});
  };
  place(0, 0.5F, 1.1F, 0);
  place(2.4F, 0, 1, 1);
  place(-2.4F, 0, 1, 2);
  std::mt19937 random;
  std::uniform_real_distribution<float> across(-8, 8);
  for (int i = 0; i < count; ++i) {
    const float x = across(random);
    place(x, across(random) + 3, 0.2F, i % 5);
  }
  return balls;
}

void write_ppm(const Scene& scene, const std::string& path) {
  std::ofstream file(path, std::ios::binary);
  file << "P6\n" << scene.width << ' ' << scene.height << "\n255\n";
  for (const Pixel& pixel : scene.picture) {
    for (const std::uint8_t value : {pixel.red, pixel.green, pixel.blue})
      file.put(static_cast<char>(value));
  }
  if (!file.flush())
    throw std::runtime_error(path + ": cannot be written; choose another --output");
  std::printf("Wrote %d x %d pixels to %s\n", scene.width, scene.height, path.c_str());
}

int main(int argc, char** argv) {
  std::string output = "scene.ppm";
  int width = 640;
  int balls = 120;
  const std::vector<Flag> flags{{"--output", &output, "The picture to write, in PPM format"},
                                {"--width", &width, "Its width in pixels", 16, 16384},
                                {"--balls", &balls, "Small balls to scatter", 0}};
  return run(argc, argv, "Renders balls of several materials.", flags, [&](bool gpu) {
    const int height = width * 9 / 16;
    const int pixels = width * height;
    Scene scene{scatter_balls(balls), nullptr, width, height, std::vector<Pixel>(pixels)};
    scene.tree = build_tree(scene.balls);

    const Processor processor{gpu};
    processor.round_trip(scene, [&](auto* root) { processor.for_each<render>(pixels, root); });
    write_ppm(scene, output);

    // Rounding may decide differently for a ray that grazes a ball or the edge of a tile.
    int different = 0;
    for (int i = 0; i < pixels; ++i) different += !scene.picture[i].is_close_to(shade(scene, i));
    std::printf("%d pixels differ from the reference; 1 in 1,000 may.\n", different);
    check(different <= pixels / 1000, "the pixels");
  });
}
