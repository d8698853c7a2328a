// Kernels that change FlatBuffers in place, and flatc's objects in an arena.

#include <ferry/cuda.h>
#include <ferry/schema/cuda.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "awkward_ferry.h"
#include "features_ferry_objects.h"
#include "objects_ferry_objects.h"
#include "tests/schema/buffers.h"
#include "tests/schema/gpu/on_gpu.h"

namespace schema_test {
namespace {

namespace jobs = ::jobs::root;
using demo::wire::Everything;
using GpuWire = on_gpu;
using GpuObjects = on_gpu;

__global__ void change(Everything* all) {
  atomicAdd(&(*all->mutable_doubles())[2], 1.0);
  if (threadIdx.x != 0) return;
  all->mutable_scalars()->mutate_i32(all->scalars()->i8());
  all->mutable_pose()->mutable_origin().mutate_y(20);
  all->mutable_grid()->mutable_sums()->Mutate(1, 0.5);
  all->mutable_points()->Mutate(0, {7, 8, 9});
  all->mutable_items()->MutableLookupByKey("éclair")->mutate_count(80);
  all->mutable_shape_as_Item()->mutate_count(40);
  auto* wide = reinterpret_cast<float4*>(all->mutable_aligned()->data());
  *wide = {wide->w, wide->z, wide->y, wide->x};
}

TEST_F(GpuWire, KernelsChangeScalarsStructsAndElements) {
  auto buffer = build(everything());
  auto on_gpu = ferry::upload_wire<Everything>(buffer);
  change<<<1, 64>>>(on_gpu.root());
  on_gpu.download(buffer);

  ASSERT_TRUE(flatc_accepts(buffer));
  const auto* all = demo::GetEverything(buffer.data());
  EXPECT_EQ(all->doubles()->Get(2), 67);
  EXPECT_EQ(all->scalars()->i32(), -128);
  EXPECT_EQ(all->pose()->origin().y(), 20);
  EXPECT_EQ(all->grid()->sums()->Get(1), 0.5);
  EXPECT_EQ(all->points()->Get(0)->z(), 9);
  EXPECT_EQ(all->items()->Get(2)->count(), 80);
  EXPECT_EQ(all->shape_as_Item()->count(), 40);
  EXPECT_EQ(all->aligned()->Get(0), 4);
}

__global__ void set_counts(Everything* all, int count) {
  for (auto* item : *all->mutable_items()) item->mutate_count(count);
}

TEST_F(GpuWire, AWriteToAnOmittedFieldIsReported) {
  auto on_gpu = ferry::upload_wire<Everything>(build(everything()));
  set_counts<<<1, 1>>>(on_gpu.root(), 1);  // The default, so nothing is lost.
  EXPECT_TRUE(flatc_accepts(on_gpu.download()));
  set_counts<<<2, 64>>>(on_gpu.root(), 2);
  EXPECT_THAT(error_of([&] { on_gpu.download(); }),
              testing::StartsWith(
                  "Everything.items[1]: a kernel wrote a field that the buffer omits (count)"));

  on_gpu = ferry::upload_wire<Everything>(build(everything(), {.force_defaults = true}));
  set_counts<<<2, 64>>>(on_gpu.root(), 2);
  const auto back = on_gpu.download();
  EXPECT_EQ(demo::GetEverything(back.data())->items()->Get(1)->count(), 2);
}

__global__ void measure_titles(ferry::wire_batch<Everything>* batch) {
  Everything* all = (*batch)[blockIdx.x];
  all->mutable_doubles()->Mutate(0, all->title()->size() + all->pose()->weight());
}

TEST_F(GpuWire, OneKernelWorksOnABatch) {
  std::vector<flatbuffers::DetachedBuffer> buffers;
  for (auto all = everything(); buffers.size() < 3000; all.title += 'x') {
    buffers.push_back(build(all));
  }
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  auto batch = ferry::upload_wire_batch<Everything>(buffers, stream);
  measure_titles<<<batch.size(), 1, 0, stream>>>(batch.roots());
  batch.download(buffers, stream);
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    ASSERT_EQ(demo::GetEverything(buffers[i].data())->doubles()->Get(0), i + 5.5);
  }
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}

using Defaults = class_::ferry::wire::auto_;

__global__ void read_defaults(Defaults* table) {
  table->mutate_errno_(table->text()->Get(0) + static_cast<int>(table->empty()->size()));
}

TEST_F(GpuWire, DefaultStringsAndVectorsAreInDeviceMemory) {
  flatbuffers::FlatBufferBuilder builder;
  const auto start = builder.StartTable();
  builder.AddElement<int>(Defaults::VT_ERRNO_, 0, 4);
  builder.Finish(flatbuffers::Offset<void>(builder.EndTable(start)));
  auto on_gpu = ferry::upload_wire<Defaults>(builder.GetBufferSpan());
  read_defaults<<<1, 1>>>(on_gpu.root());
  const auto back = on_gpu.download();
  EXPECT_EQ(ferry::open_wire<Defaults>(back)->errno_(), 'a');
}

__global__ void search(ferry::flat<jobs::JobT>* job) {
  const int value = job->input[threadIdx.x];
  job->output[threadIdx.x] = 2 * value;
  if (value >= job->bounds.low() && value < job->bounds.high()) job->found.push_back(value);
  atomicAdd(&job->plan.value.as<ferry::flat<jobs::StepT>>()->cost, 1);
}

TEST_F(GpuObjects, KernelsAppendAndTheResultIsAnOrdinaryFlatBuffer) {
  jobs::JobT job;
  job.input.resize(100);
  std::iota(job.input.begin(), job.input.end(), 0);
  job.output.resize(100);
  job.bounds = {40, 43};
  job.limit = 8;
  job.plan.Set(jobs::StepT());
  auto on_gpu = ferry::upload(job);
  search<<<1, 100>>>(on_gpu.root());
  on_gpu.download(job);

  flatbuffers::FlatBufferBuilder builder;
  builder.Finish(jobs::Job::Pack(builder, &job));
  const auto* read = jobs::GetJob(builder.GetBufferPointer());
  EXPECT_THAT(std::vector(read->found()->begin(), read->found()->end()),
              testing::UnorderedElementsAre(40, 41, 42));
  EXPECT_EQ(read->output()->Get(99), 198);
  EXPECT_EQ(read->plan_as_Step()->cost(), 100);
}

}  // namespace
}  // namespace schema_test
