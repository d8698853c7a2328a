#include <ferry/cuda.h>
#include <ferry/cuda/check.h>

#include <algorithm>
#include <deque>
#include <memory>
#include <numeric>
#include <random>
#include <stdexcept>
#include <tuple>
#include <vector>

#include "tests/mock_cuda/fake_runtime.h"
#include "tests/support/errors.h"

namespace {

using fake_cuda::calls;
using ints = std::vector<int>;

struct Job {
  ints values;
  int sum = 0;
  const ints* weights = nullptr;
};
FERRY_DESCRIBE(Job, values, sum, (weights, ferry::one));

constexpr std::size_t limit = 16'384;

class Pipeline : public fake_cuda::test {
 protected:
  /// Queues a kernel that adds up each job, and notes the batch.
  auto add_up() {
    return [this](ferry::items<Job> jobs, cudaStream_t on) {
      sizes.push_back(jobs.size());
      bytes.push_back(fake_cuda::bytes_up() - std::reduce(bytes.begin(), bytes.end()));
      streams.push_back(on);
      fake_cuda::launch(on, [this, jobs] {
        ++kernels_run;
        for (std::size_t i = 0; i < jobs.size(); ++i) {
          const int weight = jobs[i].weights ? (*jobs[i].weights)[0] : 1;
          for (const int value : jobs[i].values) jobs[i].sum += weight * value;
        }
      });
    };
  }

  void run(std::vector<Job>& jobs) {
    ferry::pipeline<Job> line(limit, add_up());
    for (Job& job : jobs) line.add(job);
    line.finish();
    EXPECT_EQ(line.finished(), jobs.size());
  }

  static bool is_done(const Job& job) { return job.sum == std::ssize(job.values); }

  std::vector<std::size_t> sizes, bytes;
  std::vector<cudaStream_t> streams;
  std::size_t kernels_run = 0;
};

TEST_F(Pipeline, FillsBatchesUpToTheLimitWithOneCopyEachWay) {
  std::mt19937 random;
  std::vector<Job> jobs(2000);
  for (Job& job : jobs) job.values.assign(random() % 100, 1);
  run(jobs);
  EXPECT_TRUE(std::ranges::all_of(jobs, is_done));
  EXPECT_EQ(calls("cudaMemcpy"), 2 * sizes.size());
  EXPECT_LE(std::ranges::max(bytes), limit);
  EXPECT_GE(*std::min_element(bytes.begin(), bytes.end() - 1), limit / 4 * 3);
}

TEST_F(Pipeline, SendsAnOversizedItemAlone) {
  std::vector<Job> jobs(101, Job{{1}});
  jobs[50].values.assign(limit, 1);
  run(jobs);
  EXPECT_TRUE(std::ranges::all_of(jobs, is_done));
  EXPECT_EQ(sizes, (std::vector<std::size_t>{50, 1, 50}));
}

TEST_F(Pipeline, PacksAheadOfTheKernelsOnThreeStreamsInBoundedMemory) {
  std::deque<Job> jobs;
  std::size_t dropped = 0;
  std::size_t most_ahead = 0;
  ferry::pipeline<Job> line(limit, add_up());
  for (int i = 0; i < 2000; ++i) {
    line.add(jobs.emplace_back(Job{ints(200, 1)}));
    most_ahead = std::max(most_ahead, line.batches() - kernels_run);
    for (; dropped < line.finished(); ++dropped, jobs.pop_front())
      ASSERT_TRUE(is_done(jobs.front()));
    ASSERT_LE(jobs.size(), 100);
  }
  EXPECT_EQ(most_ahead, 3);
  EXPECT_NE(streams[0], streams[1]);
  EXPECT_NE(streams[1], streams[2]);
  EXPECT_EQ(calls("cudaDeviceSynchronize"), 0);
  EXPECT_EQ(calls("cudaMalloc"), 3);
  EXPECT_EQ(calls("cudaHostRegister"), 3);
  line.finish();
  EXPECT_TRUE(std::ranges::all_of(jobs, is_done));
}

TEST_F(Pipeline, SendsSharedInputOncePerBatch) {
  const ints weights(limit / 2 / sizeof(int), 3);
  std::vector<Job> jobs(500, Job{{2}, 0, &weights});
  run(jobs);
  EXPECT_TRUE(std::ranges::all_of(jobs, [](const Job& job) { return job.sum == 6; }));
  EXPECT_LE(sizes.size(), 7);
}

TEST_F(Pipeline, CopiesNothingBackForConstItems) {
  const std::vector<Job> jobs(500, Job{ints(50)});
  std::size_t seen = 0;
  ferry::pipeline<const Job> line(limit, [&](ferry::items<const Job> part, cudaStream_t on) {
    fake_cuda::launch(on, [&, part] { seen += part.size() * part[0].values.size(); });
  });
  for (const Job& job : jobs) line.add(job);
  line.finish();
  EXPECT_EQ(seen, 500 * 50);
  EXPECT_EQ(calls("cudaMemcpy"), line.batches());
}

TEST_F(Pipeline, GivesKernelsTheSpareRegion) {
  const auto grow = [](ferry::items<Job> part, cudaStream_t on, ferry::spare spare) {
    fake_cuda::launch(on, [=] { spare.assign(part[0].values, 4); });
  };
  Job job;
  ferry::pipeline<Job> line(limit, grow, {.spare = 64});
  line.add(job);
  line.finish();
  EXPECT_EQ(job.values, ints(4));
}

TEST_F(Pipeline, FinishesEmptyAndGoesOnAfterwards) {
  Job job{{5}};
  ferry::pipeline<Job> line(limit, add_up());
  line.finish();
  EXPECT_EQ(line.batches(), 0);
  for (int round = 1; round <= 5; ++round) {
    line.add(job);
    line.finish();
    EXPECT_EQ(job.sum, 5 * round);
  }
}

TEST_F(Pipeline, StopsAtAFaultAndSaysWhere) {
  std::vector<Job> jobs(4, Job{ints(limit, 1)});
  int batch = 0;
  ferry::pipeline<Job> line(limit, [&](ferry::items<Job> part, cudaStream_t on) {
    add_up()(part, on);
    if (batch++ == 2) fake_cuda::launch(on, [=] { part[0].values.push_back(1); });
  });
  for (Job& job : jobs) line.add(job);
  EXPECT_FERRY_ERROR(line.finish(), "in the batch from item 2, item 0, Job.values");
  EXPECT_EQ(line.finished(), 2);
  EXPECT_FERRY_ERROR(line.add(jobs[0]), "an earlier call failed");
  EXPECT_TRUE(is_done(jobs[1]));
  EXPECT_EQ(jobs[2].sum + jobs[3].sum, 0);
}

TEST_F(Pipeline, PassesOnTheExceptionsOfItsLaunchFunction) {
  Job job{{1}};
  {
    ferry::pipeline<Job> line(limit, [&](ferry::items<Job> part, cudaStream_t on) {
      add_up()(part, on);
      throw std::logic_error("mine");
    });
    line.add(job);
    EXPECT_THROW(line.finish(), std::logic_error);
  }
  EXPECT_EQ(kernels_run, 1);
  EXPECT_EQ(job.sum, 0);
}

TEST_F(Pipeline, SurvivesTheFailureOfEachCudaCall) {
  bool failed = true;
  for (int call = 1; failed; ++call) {
    ferry::release_caches();  // Or the failure could fall on the cudaFree of an old block.
    std::vector<Job> jobs(5, Job{ints(limit / 5, 1)});
    ferry::pipeline<Job> line(limit, [](ferry::items<Job> part, cudaStream_t on) {
      const auto mark = [](void* copy) {
        const std::unique_ptr<ferry::items<Job>> owned(static_cast<ferry::items<Job>*>(copy));
        (*owned)[0].sum = 1;
      };
      auto copy = std::make_unique<ferry::items<Job>>(part);
      ferry::detail::check(cudaLaunchHostFunc(on, mark, copy.get()), "launching");
      std::ignore = copy.release();
    });
    fake_cuda::fail_call(call);
    const auto run_all = [&] {
      for (Job& job : jobs) line.add(job);
      line.finish();
    };
    const bool threw = ferry::test::fails_with(run_all, {});
    failed = !fake_cuda::failure_pending();
    fake_cuda::fail_call(0);
    EXPECT_TRUE(threw ? failed : line.finished() == jobs.size()) << call;
    for (std::size_t i = 0; i < jobs.size(); ++i)
      ASSERT_EQ(jobs[i].sum, i < line.finished()) << call;
  }
}

TEST_F(Pipeline, RefusesALimitWithNoRoom) {
  EXPECT_FERRY_ERROR(ferry::pipeline<Job>(0, add_up()), "a limit of 0 bytes leaves no room");
}

TEST(PipelineCutter, TakesFewWalksHoweverUnevenTheItems) {
  const auto walks_per_batch = [](auto size_of_item) {
    std::vector<std::uint64_t> ends{0};
    for (int i = 0; i < 200'000; ++i) ends.push_back(ends.back() + size_of_item(i));
    ferry::detail::cutter cutter(1 << 20);
    double walks = 0, batches = 0;
    for (std::size_t first = 0; first + 1 < ends.size(); ++walks) {
      const std::size_t count = std::min(cutter.guess(), ends.size() - 1 - first);
      const std::uint64_t size = 64 + ends[first + count] - ends[first];
      if (!cutter.accepts(count, size, first + count + 1 == ends.size())) continue;
      EXPECT_TRUE(size <= 1 << 20 || count == 1);
      first += count;
      ++batches;
    }
    return walks / batches;
  };
  std::mt19937 random;
  EXPECT_LT(walks_per_batch([&](int) { return random() % 2000; }), 1.05);
  EXPECT_LT(walks_per_batch([](int i) { return i % 5000 == 0 ? 1 << 30 : 8; }), 30);
}

}  // namespace
