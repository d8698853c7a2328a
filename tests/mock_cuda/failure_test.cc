// Fails each CUDA call and each host allocation in turn.

#include <functional>
#include <optional>
#include <tuple>

#include "tests/mock_cuda/failing_new.h"
#include "tests/mock_cuda/fluid.h"

namespace {

using namespace fluids;

struct fault {
  void (*arm)(int n);
  bool (*pending)();
};

constexpr fault cuda_call{[](int n) { fake_cuda::fail_call(n); }, fake_cuda::failure_pending};
constexpr fault allocation{fake_cuda::fail_allocation, fake_cuda::allocation_failure_pending};

enum class way { plain, on_stream, in_waves };

class Failure : public fake_cuda::test, public testing::WithParamInterface<std::tuple<bool, way>> {
 protected:
  using arena = ferry::device_arena<Fluid>;

  static way how() { return std::get<way>(GetParam()); }

  arena upload(const Fluid& fluid) {
    if (how() == way::in_waves) return ferry::upload(fluid, ferry::overlap{400});
    return how() == way::plain ? ferry::upload(fluid) : ferry::upload_async(fluid, stream);
  }

  ferry::optional_stream order() {
    return how() == way::on_stream ? stream : ferry::optional_stream();
  }

  /// Runs `action` on a fresh arena that `prepare` has changed, with its first step failing, then
  /// its second, and so on. After each failure the object is unchanged, the old arena is sound, and
  /// a second try gives what `verify` expects.
  void fail_each(const std::function<void(Fluid&, arena&)>& prepare,
                 const std::function<void(Fluid&, arena&)>& action,
                 const std::function<void(Fluid&, arena&)>& verify) {
    const fault kind = std::get<bool>(GetParam()) ? cuda_call : allocation;
    int failures = 0;
    for (int n = 1;; ++n) {
      SCOPED_TRACE(n);
      Fluid fluid = make_fluid();
      arena on_gpu = upload(fluid);
      cudaDeviceSynchronize();
      ferry::release_caches();
      prepare(fluid, on_gpu);
      const Fluid before = fluid;
      bool failed = false;
      kind.arm(n);
      try {
        action(fluid, on_gpu);
      } catch (const ferry::error&) {
        failed = true;
      }
      const bool is_past_the_last = kind.pending();
      kind.arm(0);
      if (failed) {
        ++failures;
        ASSERT_EQ(fluid, before);
        const auto held = on_gpu.download();
        ASSERT_NO_THROW(ferry::open<Fluid>(held.bytes()));
        action(fluid, on_gpu);
      }
      cudaDeviceSynchronize();
      verify(fluid, on_gpu);
      if (is_past_the_last) break;
    }
    EXPECT_GT(failures, 0);
  }
};

void leave(Fluid&, ferry::device_arena<Fluid>&) {}

void has_the_speeds(Fluid& fluid, ferry::device_arena<Fluid>& on_gpu) {
  EXPECT_EQ(values_of(on_gpu.root()->speeds), fluid.speeds);
}

TEST_P(Failure, InUpload) {
  fail_each(leave, [&](Fluid& fluid, arena& on_gpu) { on_gpu = upload(fluid); }, has_the_speeds);
}

TEST_P(Failure, InAnUpdateOfTheShape) {
  fail_each([](Fluid& fluid, arena&) { fluid.speeds = counting(5000); },
            [&](Fluid& fluid, arena& on_gpu) { on_gpu.update(fluid, order()); }, has_the_speeds);
}

TEST_P(Failure, InAnUpdateOfValues) {
  // The values alone need no allocation, so the array moves too.
  fail_each([](Fluid& fluid, arena&) { fluid.speeds = counting(10); },
            [&](Fluid& fluid, arena& on_gpu) { on_gpu.update(fluid, order()); }, has_the_speeds);
}

void append_results(Fluid&, ferry::device_arena<Fluid>& on_gpu) {
  on_gpu.root()->time = 5;
  on_gpu.root()->events.push_back(6);
}

void has_the_results(Fluid& fluid, ferry::device_arena<Fluid>&) {
  EXPECT_EQ(fluid.time, 5);
  EXPECT_EQ(fluid.events, ints{6});
}

TEST_P(Failure, InDownload) {
  fail_each(
      append_results, [&](Fluid& fluid, arena& on_gpu) { on_gpu.download(fluid, order()); },
      has_the_results);
}

TEST_P(Failure, InADownloadOfANewShape) {
  const auto swap_cells = [](Fluid& fluid, arena& on_gpu) {
    append_results(fluid, on_gpu);
    swap(on_gpu.root()->cells[0].tags, on_gpu.root()->cells[4].tags);
  };
  fail_each(
      swap_cells, [&](Fluid& fluid, arena& on_gpu) { on_gpu.download(fluid, order()); },
      has_the_results);
}

TEST_P(Failure, InADownloadToAHostArena) {
  fail_each(
      append_results, [&](Fluid& fluid, arena& on_gpu) { on_gpu.download(order()).unpack(fluid); },
      has_the_results);
}

class PartialFailure : public Failure {};

TEST_P(PartialFailure, InUpdate) {
  fail_each([](Fluid& fluid, arena&) { fluid.speeds[3] = -1; },
            [&](Fluid& fluid, arena& on_gpu) {
              on_gpu.update(fluid, ferry::only(fluid.speeds), order());
            },
            has_the_speeds);
}

TEST_P(PartialFailure, InDownload) {
  fail_each(
      append_results,
      [&](Fluid& fluid, arena& on_gpu) {
        on_gpu.download(fluid, ferry::only(fluid.time, fluid.events), order());
      },
      has_the_results);
}

INSTANTIATE_TEST_SUITE_P(
    Each, Failure,
    testing::Combine(testing::Bool(), testing::Values(way::plain, way::on_stream, way::in_waves)));
INSTANTIATE_TEST_SUITE_P(Each, PartialFailure,
                         testing::Combine(testing::Bool(),
                                          testing::Values(way::plain, way::on_stream)));

}  // namespace
