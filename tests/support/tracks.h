#pragma once

#include <ferry/ferry.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <random>
#include <string>
#include <vector>

// An array of pointers to structs whose arrays have every size, alignment and direction.

namespace ferry::test {

struct Track {
  bool operator==(const Track&) const = default;

  bool is_live = true;
  int room = 0;
  std::string name;
  std::vector<double> times;
  std::vector<std::int16_t> hits;
  std::vector<char> input;
  std::vector<int> output;
};
FERRY_DESCRIBE(Track, is_live, room, name, times, (hits, ferry::capacity(self.room)),
               (input, ferry::in), (output, ferry::out));

using tracks = std::vector<std::unique_ptr<Track>>;

/// A tenth are null, and so is a long stretch. A few have arrays of more than 2^15 elements.
inline tracks make_tracks(std::size_t count, unsigned seed) {
  std::mt19937 random(seed);
  const auto length = [&](std::size_t most) {
    return random() % 600 == 0 ? 30'000 + random() % 10'000 : random() % most;
  };
  const auto fill = [&]<class C>(C& values, std::size_t most) {
    values.resize(length(most));
    for (auto& value : values) value = static_cast<typename C::value_type>(1 + random() % 100);
  };
  tracks all(count);
  for (std::size_t i = 0; i != count; ++i) {
    if (random() % 10 == 0 || (i >= 100 && i < 250)) continue;
    Track& track = *(all[i] = std::make_unique<Track>());
    track.room = static_cast<int>(random() % 6);
    fill(track.name, 40);
    fill(track.times, i % 2 == 0 ? 4 : 300);
    fill(track.hits, 5);
    fill(track.input, 3);
    track.output.resize(length(3));
  }
  return all;
}

}  // namespace ferry::test
