#pragma once

#include <cuda_runtime_api.h>
#include <ferry/cuda/device_image.h>
#include <ferry/cuda/pipeline_cutter.h>
#include <ferry/pack/plan.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace ferry::detail {

/// `ferry::pipeline` without its types.
class pipeline_engine {
 public:
  /// Queues the kernels of an arena that is on its way to the device.
  struct launcher {
    std::shared_ptr<void> launch;
    void (*call)(void* launch, std::byte* arena, const plan& from, cudaStream_t stream);
  };

  pipeline_engine(std::size_t byte_limit, settings options, launcher launch);

  void add(const root& item);
  void finish();

  std::size_t finished() const { return finished_; }
  std::size_t batches() const { return launched_; }

 private:
  /// Waits for a stream's work, and destroys it.
  struct stream_closer {
    device_context context;
    void operator()(cudaStream_t stream) const noexcept;
  };

  /// A stream, and the batch that is on it.
  struct lane {
    std::shared_ptr<const plan> planned;
    std::optional<device_image> arena;
    std::unique_ptr<CUstream_st, stream_closer> stream{nullptr, stream_closer{}};
  };

  void advance(bool to_the_end);
  void cut(bool to_the_end);
  void launch(std::shared_ptr<const plan> planned);
  void retire_oldest();

  settings settings_;
  launcher launch_;
  cutter cutter_;
  device_context context_;
  std::vector<root> waiting_;
  std::array<lane, 3> lanes_;  ///< One to copy up, one to compute and one to copy down.
  std::size_t launched_ = 0;   ///< In batches, as is `retired_`.
  std::size_t retired_ = 0;
  std::size_t sent_ = 0;  ///< In items, as is `finished_`.
  std::size_t finished_ = 0;
  bool is_stopped_ = false;  ///< While a call runs, and for good once one has failed.
};

}  // namespace ferry::detail
