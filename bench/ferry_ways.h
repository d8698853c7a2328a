#pragma once

#include <ferry/cuda.h>
#include <ferry/ferry.h>

#include <functional>

#include "bench/baselines/way.h"
#include "bench/harness/group.h"
#include "bench/workloads/descriptions.h"

// Ferry's calls as benchmarks of any workload. A thread count of 0 is the default, automatic one.
// The calls that make an arena are timed together with its destruction.
namespace bench {

struct ferry_pack {
  unsigned threads = 0;
  std::function<void()> prepare = {};

  void operator()(meter& meter, auto& data) const {
    const ferry::options options{.threads = threads};
    meter.time([&] { const auto arena = ferry::pack(data.root, options); }, prepare);
    const auto arena = ferry::pack(data.root, options);
    meter.expect(data.digest(*arena.root()) == data.expected);
  }
};

struct ferry_unpack {
  unsigned threads = 0;
  std::function<void()> prepare = {};

  void operator()(meter& meter, auto& data) const {
    auto arena = ferry::pack(data.root, ferry::options{.threads = threads});
    data.scramble();
    meter.time([&] { arena.unpack(data.root); }, prepare);
    meter.expect(data.digest(data.root) == data.expected);
  }
};

/// Checks what a device arena holds.
void check_arena(meter& meter, const auto& data, auto& on_device) {
  const auto arena = on_device.download();
  meter.expect(data.digest(*arena.root()) == data.expected);
}

/// Without a GPU, this is ferry_pack.
struct ferry_upload {
  unsigned threads = 0;
  std::function<void()> prepare = {};

  void operator()(meter& meter, auto& data) const {
    if (!ferry::has_device()) return ferry_pack{threads, prepare}(meter, data);
    const ferry::options options{.threads = threads};
    meter.time([&] { const auto on_device = ferry::upload(data.root, options); }, prepare);
    auto on_device = ferry::upload(data.root, options);
    check_arena(meter, data, on_device);
  }
};

/// Without a GPU, this is ferry_unpack.
struct ferry_download {
  unsigned threads = 0;
  std::function<void()> prepare = {};

  void operator()(meter& meter, auto& data) const {
    if (!ferry::has_device()) return ferry_unpack{threads, prepare}(meter, data);
    auto on_device = ferry::upload(data.root, ferry::options{.threads = threads});
    data.scramble();
    meter.time([&] { on_device.download(data.root); }, prepare);
    meter.expect(data.digest(data.root) == data.expected);
  }
};

/// Updates an arena that starts with other values.
inline constexpr auto ferry_update = [](meter& meter, auto& data) {
  auto original = ferry::pack(data.root);
  data.scramble();
  auto on_device = ferry::upload(data.root);
  original.unpack(data.root);
  meter.time([&] { on_device.update(data.root); });
  check_arena(meter, data, on_device);
};

inline constexpr auto ferry_upload_native = [](meter& meter, auto& data) {
  meter.time([&] { const auto on_device = ferry::upload_native(data.root); });
  auto on_device = ferry::upload_native(data.root);
  data.scramble();
  on_device.download(data.root);
  meter.expect(data.digest(data.root) == data.expected);
};

struct ferry_open {
  std::function<void()> prepare = {};

  void operator()(meter& meter, auto& data) const {
    using root = decltype(data.root);
    const auto arena = ferry::pack(data.root);
    meter.time([&] { ferry::open<root>(arena.bytes()); }, prepare);
    const auto opened = ferry::open<root>(arena.bytes());
    meter.expect(data.digest(*opened.root()) == data.expected);
  }
};

/// Adds both directions, by a hand-written way and by Ferry on all threads and on each of `limits`.
template <class Way, class Data>
void add_round_trip(const column<Data>& column, std::initializer_list<unsigned> limits = {1}) {
  column.add("upload", "hand", hand_upload<Way>);
  column.add("read-back", "hand", hand_read_back<Way>);
  column.add("upload", "Ferry", ferry_upload{});
  column.add("read-back", "Ferry", ferry_download{});
  for (const unsigned threads : limits) {
    const auto way = "Ferry, " + std::to_string(threads) + (threads == 1 ? " thread" : " threads");
    column.add("upload", way, ferry_upload{threads});
    column.add("read-back", way, ferry_download{threads});
  }
}

}  // namespace bench
