#include <ferry/base/out_of_memory.h>
#include <ferry/cuda/batch_plan.h>
#include <ferry/cuda/check.h>
#include <ferry/cuda/pipeline_engine.h>
#include <ferry/format/error.h>

#include <algorithm>
#include <exception>
#include <span>
#include <string>
#include <utility>

namespace ferry::detail {
namespace {

/// An error counts items from the start of its batch, so this says where that is.
template <class Action>
auto in_batch_from(std::size_t first_item, Action action) {
  const auto located = [&](const error& failure) {
    return error("in the batch from item " + std::to_string(first_item) + ", " + failure.what());
  };
  try {
    return action();
  } catch (const overflow& failure) {
    throw overflow(located(failure), failure.needed());
  } catch (const error& failure) {
    throw located(failure);
  }
}

std::size_t items_of(const plan& with_index) { return with_index.roots().size() - 1; }

[[noreturn]] void throw_stopped() {
  throw error("pipeline", "an earlier call failed, or is still running",
              "give the items from finished() on to a new pipeline, outside the launch function");
}

}  // namespace

void pipeline_engine::stream_closer::operator()(cudaStream_t stream) const noexcept {
  if (process_is_exiting()) return;
  try {
    const device_scope scope(context.device);
    if (device_context::current() != context) return;  // cudaDeviceReset has destroyed it.
    cudaStreamSynchronize(stream);
    cudaStreamDestroy(stream);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the device is lost
  }
}

pipeline_engine::pipeline_engine(std::size_t byte_limit, settings options, launcher launch)
    : settings_(std::move(options)), launch_(std::move(launch)), cutter_(byte_limit) {
  if (byte_limit <= settings_.spare) {
    throw error("pipeline",
                "a limit of " + std::to_string(byte_limit) + " bytes leaves no room for items",
                "raise it, for example to 16 MiB more than any spare region");
  }
  context_ = device_context::current();
  for (lane& next : lanes_) {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreate(&stream), "creating a stream");
    next.stream = {stream, stream_closer{context_}};
  }
}

void pipeline_engine::add(const root& item) {
  if (is_stopped_) throw_stopped();
  reporting_exhaustion("pipeline", [&] { waiting_.push_back(item); });
  if (waiting_.size() >= cutter_.guess()) advance(false);
}

void pipeline_engine::finish() {
  if (is_stopped_) throw_stopped();
  advance(true);
}

void pipeline_engine::advance(bool to_the_end) {
  is_stopped_ = true;
  const device_scope scope(context_.device);
  if (device_context::current() != context_) {
    throw error("pipeline", "cudaDeviceReset has destroyed its streams", "make a new one");
  }
  reporting_exhaustion("pipeline", [&] { cut(to_the_end); });
  while (to_the_end && retired_ != launched_) retire_oldest();
  is_stopped_ = false;
}

void pipeline_engine::cut(bool to_the_end) {
  while (waiting_.size() >= (to_the_end ? 1 : cutter_.guess())) {
    // Before the walk, whose addresses a read-back could make stale.
    if (launched_ - retired_ == lanes_.size()) retire_oldest();
    const std::size_t count = std::min(waiting_.size(), cutter_.guess());
    auto planned = in_batch_from(
        sent_, [&] { return plan_with_index(std::span(waiting_).first(count), settings_); });
    if (!cutter_.accepts(count, planned->regions().size, to_the_end && count == waiting_.size()))
      continue;
    launch(std::move(planned));
    waiting_.erase(waiting_.begin(), waiting_.begin() + static_cast<std::ptrdiff_t>(count));
  }
}

void pipeline_engine::launch(std::shared_ptr<const plan> planned) {
  lane& next = lanes_[launched_ % lanes_.size()];
  const order when = order::async(next.stream.get());
  next.planned = std::move(planned);
  device_image& arena = next.arena.emplace(next.planned, device_image::target{.when = when});
  launch_.call(launch_.launch.get(), arena.device(), *next.planned, when.stream);
  in_batch_from(sent_, [&] {
    check(cudaGetLastError(), "launching its kernels");
    if (arena.stats().bytes_down != 0) arena.fetch(when);
  });
  ++launched_;
  sent_ += items_of(*next.planned);
}

void pipeline_engine::retire_oldest() {
  lane& oldest = lanes_[retired_ % lanes_.size()];
  in_batch_from(finished_, [&] {
    check(cudaStreamSynchronize(oldest.stream.get()), "waiting for its kernels");
    if (oldest.arena && oldest.arena->stats().bytes_down != 0)
      oldest.arena->unpack(oldest.planned->roots());
  });
  ++retired_;
  finished_ += items_of(*oldest.planned);
  oldest.arena.reset();
  oldest.planned.reset();
}

}  // namespace ferry::detail
