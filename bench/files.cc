// Saving and loading, beside hand-written layouts that get the same checksum and the same durable
// replacement. Files go in the temporary folder, and are loaded from the page cache.

#include <ferry/file.h>
#include <ferry/file/replacement.h>
#include <unistd.h>
#include <xxhash.h>

#include <filesystem>
#include <string>

#include "bench/baselines/bins_by_hand.h"
#include "bench/baselines/nodes_by_hand.h"
#include "bench/baselines/pointers_by_hand.h"
#include "bench/ferry_ways.h"

namespace bench {
namespace {

namespace fs = std::filesystem;

struct scratch_file {
  scratch_file() = default;
  scratch_file(const scratch_file&) = delete;
  scratch_file& operator=(const scratch_file&) = delete;
  ~scratch_file() { unlink(path.c_str()); }

  fs::path path = fs::temp_directory_path() / ("ferry-bench-" + std::to_string(getpid()));
};

/// Times `save` or `load`. The other runs once, and `load` must return true.
void time_one(meter& meter, bool saves, auto save, auto load) {
  saves ? meter.time(save) : save();
  const auto check = [&] { meter.expect(load()); };
  saves ? check() : meter.time(check);
}

template <class Way>
struct hand_file {
  bool saves;

  void operator()(meter& meter, auto& data) const {
    const scratch_file file;
    const staging buffer(room_for(data));
    Way way(data);
    std::uint64_t sum = 0;
    const auto save = [&] {
      const std::span bytes(buffer.host, way.flatten(buffer));
      sum = XXH3_64bits(bytes.data(), bytes.size());
      ferry::detail::replacement draft(file.path);
      draft.write(bytes);
      draft.commit();
    };
    time_one(meter, saves, save, [&] {
      const ferry::detail::mapping mapped(file.path);
      return XXH3_64bits(mapped.bytes().data(), mapped.bytes().size()) == sum;
    });
    meter.expect(way.digest(buffer) == data.expected);
  }
};

struct ferry_file {
  bool saves;

  void operator()(meter& meter, auto& data) const {
    const scratch_file file;
    const auto load = [&] { return ferry::load<decltype(data.root)>(file.path); };
    time_one(
        meter, saves, [&] { ferry::save(ferry::pack(data.root), file.path); },
        [&] {
          const auto loaded = load();
          return loaded.root() != nullptr;
        });
    const auto loaded = load();
    meter.expect(data.digest(*loaded.root()) == data.expected);
  }
};

template <class Way, class Data>
void add_file(const column<Data>& column) {
  for (const bool saves : {true, false}) {
    column.add(saves ? "save" : "load", "hand", hand_file<Way>{saves});
    column.add(saves ? "save" : "load", "Ferry", ferry_file{saves});
  }
}

const registration files("files", "from objects to a file, and back", [](group& group) {
  for (const bins_shape& shape : {tiny, medium, mesh, histogram})
    add_file<hand_bins>(group.workload(shape.name, shape));
  add_file<hand_tree>(group.workload("tree", [] { return make_tree(); }));
  add_file<hand_edges>(group.workload("half-edges", [] { return edges_workload(83'000); }));
});

}  // namespace
}  // namespace bench
