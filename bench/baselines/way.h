#pragma once

#include <omp.h>

#include <cstddef>
#include <functional>

#include "bench/harness/meter.h"
#include "bench/harness/staging.h"

// A hand-written way is a class, made from a workload, with these members:
//
//   flatten(mirror)     lays the workload out on the host side, and returns the bytes used
//   digest(mirror)      the workload's digest, computed from that layout alone
//   read_back(mirror)   copies the values of that layout into the workload
//
// It may keep its working memory between calls, and may assume that the buffer is large enough.
namespace bench {

/// Room for a workload in any hand-written layout, some of which leave gaps between threads.
inline std::size_t room_for(const auto& data) {
  return data.bytes + data.bytes / 64 + (omp_get_max_threads() << 14);
}

/// Checks the first `bytes` on the device.
void check_device(meter& meter, const auto& data, const auto& way, const staging& buffer,
                  std::size_t bytes) {
  buffer.forget();
  buffer.fetch(bytes);
  meter.expect(way.digest(buffer) == data.expected);
}

/// Times a way from host objects to device memory.
void time_upload(meter& meter, const auto& data, auto&& way,
                 const std::function<void()>& prepare = {}) {
  const staging buffer(room_for(data));
  std::size_t bytes = 0;
  meter.time([&] { buffer.send(bytes = way.flatten(buffer)); }, prepare);
  check_device(meter, data, way, buffer, bytes);
}

/// Times a way from device memory to host objects.
void time_read_back(meter& meter, auto& data, auto&& way) {
  const staging buffer(room_for(data));
  const std::size_t bytes = way.flatten(buffer);
  buffer.send(bytes);
  buffer.forget();
  data.scramble();
  meter.time([&] {
    buffer.fetch(bytes);
    way.read_back(buffer);
  });
  meter.expect(data.digest(data.root) == data.expected);
}

// The benchmarks of a way, to add to a column.

template <class Way>
inline constexpr auto hand_upload =
    [](meter& meter, auto& data) { time_upload(meter, data, Way(data)); };

template <class Way>
inline constexpr auto hand_read_back =
    [](meter& meter, auto& data) { time_read_back(meter, data, Way(data)); };

/// The upload without its copy.
template <class Way>
inline constexpr auto hand_pack = [](meter& meter, auto& data) {
  const staging buffer(room_for(data));
  Way way(data);
  meter.time([&] { way.flatten(buffer); });
  meter.expect(way.digest(buffer) == data.expected);
};

/// The read-back without its copy.
template <class Way>
inline constexpr auto hand_unpack = [](meter& meter, auto& data) {
  const staging buffer(room_for(data));
  Way way(data);
  way.flatten(buffer);
  data.scramble();
  meter.time([&] { way.read_back(buffer); });
  meter.expect(data.digest(data.root) == data.expected);
};

/// The upload's copy alone.
template <class Way>
inline constexpr auto floor_up = [](meter& meter, auto& data) {
  const staging buffer(room_for(data));
  Way way(data);
  const std::size_t bytes = way.flatten(buffer);
  meter.time([&] { buffer.send(bytes); });
  check_device(meter, data, way, buffer, bytes);
};

/// The read-back's copy alone.
template <class Way>
inline constexpr auto floor_down = [](meter& meter, auto& data) {
  const staging buffer(room_for(data));
  Way way(data);
  const std::size_t bytes = way.flatten(buffer);
  buffer.send(bytes);
  buffer.forget();
  meter.time([&] { buffer.fetch(bytes); });
  meter.expect(way.digest(buffer) == data.expected);
};

}  // namespace bench
