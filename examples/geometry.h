// The ray tracer's geometry. These types hold no pointers, so they need no descriptions.
#pragma once

#include <ferry/ferry.h>

#include <cmath>

namespace examples {

/// A point, a direction or a colour.
struct Vec {
  float x, y, z;

  FERRY_HD Vec operator+(Vec v) const { return {x + v.x, y + v.y, z + v.z}; }
  FERRY_HD Vec operator-(Vec v) const { return {x - v.x, y - v.y, z - v.z}; }
  FERRY_HD Vec operator*(Vec v) const { return {x * v.x, y * v.y, z * v.z}; }
  FERRY_HD Vec operator*(float s) const { return {x * s, y * s, z * s}; }
};

FERRY_HD inline float dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
FERRY_HD inline Vec unit(Vec v) { return v * (1 / sqrtf(dot(v, v))); }
FERRY_HD inline Vec lower(Vec a, Vec b) {
  return {fminf(a.x, b.x), fminf(a.y, b.y), fminf(a.z, b.z)};
}
FERRY_HD inline Vec upper(Vec a, Vec b) {
  return {fmaxf(a.x, b.x), fmaxf(a.y, b.y), fmaxf(a.z, b.z)};
}

/// The distance to something that a ray misses.
inline constexpr float far_away = 1e30F;

struct Ray {
  Vec origin;
  Vec direction;  ///< Of length 1.
};

struct Box {
  Vec low, high;

  /// Whether `ray` enters the box before it has gone `limit`.
  FERRY_HD bool is_hit(Ray ray, float limit) const {
    const Vec inverse{1 / ray.direction.x, 1 / ray.direction.y, 1 / ray.direction.z};
    const Vec a = (low - ray.origin) * inverse;
    const Vec b = (high - ray.origin) * inverse;
    const Vec in = lower(a, b);
    const Vec out = upper(a, b);
    return fmaxf(fmaxf(in.x, in.y), fmaxf(in.z, 0)) <=
           fminf(fminf(out.x, out.y), fminf(out.z, limit));
  }
};

struct Sphere {
  Vec centre;
  float radius;

  Box box() const { return {centre - Vec{1, 1, 1} * radius, centre + Vec{1, 1, 1} * radius}; }

  /// How far `ray` goes before it enters the sphere.
  FERRY_HD float distance(Ray ray) const {
    const Vec offset = centre - ray.origin;
    const float along = dot(offset, ray.direction);
    const float half_chord_squared = radius * radius - dot(offset, offset) + along * along;
    if (half_chord_squared < 0) return far_away;
    const float entry = along - sqrtf(half_chord_squared);
    return entry > 0 ? entry : far_away;
  }
};

}  // namespace examples
