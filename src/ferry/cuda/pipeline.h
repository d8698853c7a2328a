#pragma once

#include <cuda_runtime_api.h>
#include <ferry/cuda/batch_handles.h>
#include <ferry/cuda/batch_plan.h>
#include <ferry/cuda/pipeline_engine.h>
#include <ferry/host/image.h>

#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace ferry {

/// Runs kernels on a long stream of `T`s, in batches. While the calling thread packs one batch or
/// reads one back, the current device copies and computes up to three others. A const `T` is not
/// read back. For one thread at a time.
///
/// After an exception it accepts no more calls, and the items from `finished()` on are as they
/// were. Its destructor waits for the kernels, and reads nothing back.
template <class T, class Context = none>
class pipeline {
 public:
  /// No batch's arena exceeds `byte_limit`, unless a single item's does. For each batch in turn,
  /// `launch(items<T>, cudaStream_t)` must queue its kernels on that stream. If the options reserve
  /// a spare region, `launch` may take a `ferry::spare` as its third argument.
  template <class Launch>
    requires std::invocable<Launch&, items<T>, cudaStream_t> ||
             std::invocable<Launch&, items<T>, cudaStream_t, spare>
  pipeline(std::size_t byte_limit, Launch launch, const options<Context>& options = {})
      : engine_(byte_limit, detail::settings_of(options), erased(std::move(launch))) {}

  pipeline(const pipeline&) = delete;
  pipeline& operator=(const pipeline&) = delete;

  /// Adds an item, and may send a batch and read an earlier one back. Leave the item where and as
  /// it is until `finished()` counts it. Memory that items share must be const or `ferry::in`.
  void add(T& item) { engine_.add(detail::item_root<Context>(item)); }
  void add(T&&) = delete;

  /// Sends what is left, and reads everything back. More items may follow.
  void finish() { engine_.finish(); }

  /// How many items are done with. They finish in the order in which they were added.
  std::size_t finished() const { return engine_.finished(); }

  /// How many batches have been launched.
  std::size_t batches() const { return engine_.batches(); }

 private:
  template <class Launch>
  static detail::pipeline_engine::launcher erased(Launch callable) {
    const auto call = [](void* kept, std::byte* arena, const detail::plan& from,
                         cudaStream_t stream) {
      Launch& launch = *static_cast<Launch*>(kept);
      const items<T> part(arena, detail::index_in(arena, from), from.roots().size() - 1);
      if constexpr (std::invocable<Launch&, items<T>, cudaStream_t>) {
        launch(part, stream);
      } else {
        launch(part, stream, detail::spare_at(arena, from.regions()));
      }
    };
    return {std::make_shared<Launch>(std::move(callable)), call};
  }

  detail::pipeline_engine engine_;
};

}  // namespace ferry
