#include "tests/mock_cuda/fake_runtime.h"

#include <cuda.h>
#include <ferry/cuda/buffer.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <limits>
#include <map>
#include <mutex>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

using work_list = std::vector<std::function<void()>>;

struct CUstream_st {
  unsigned long long id;
  std::optional<work_list> captured;
};
struct CUevent_st {
  int device;
  std::size_t position;
};
struct CUgraph_st {
  work_list work;
};

namespace fake_cuda {
namespace {

struct range {
  std::size_t size;
  int device;
};
using ranges = std::map<const std::byte*, range>;

struct runtime {
  std::recursive_mutex mutex;
  std::map<std::string_view, int> calls;
  std::size_t bytes_up = 0, bytes_down = 0;
  int calls_to_failure = 0;
  cudaError_t failure = cudaSuccess, lasting_failure = cudaSuccess;
  std::size_t capacity = std::numeric_limits<std::size_t>::max();
  ranges device, pinned;
  std::map<cudaEvent_t, CUevent_st> events;
  std::deque<std::function<void()>> queue;  // One order for all streams is a valid schedule.
  std::size_t finished = 0;
  unsigned long long context_ids[2] = {1, 2}, next_id = 3;
} state;

thread_local int current_device = 0;
thread_local bool running = false;
thread_local cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;

std::size_t total(const ranges& all) {
  return std::accumulate(all.begin(), all.end(), std::size_t{0},
                         [](std::size_t sum, const auto& one) { return sum + one.second.size; });
}

const range* find(const ranges& all, const void* pointer, std::size_t size) {
  const auto* start = static_cast<const std::byte*>(pointer);
  auto at = all.upper_bound(start);
  if (at == all.begin()) return nullptr;
  --at;
  return start + size <= at->first + at->second.size ? &at->second : nullptr;
}

/// Counts the call, and runs it unless it is to fail.
template <class Body>
cudaError_t call(std::string_view name, Body body) {
  const std::scoped_lock lock(state.mutex);
  const bool was_running = std::exchange(running, true);
  ++state.calls[name];
  cudaError_t status = state.lasting_failure;
  if (state.calls_to_failure == 1) status = state.failure;
  if (state.calls_to_failure > 0) --state.calls_to_failure;
  if (status == cudaSuccess) {
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
    } else {
      status = body();
    }
  }
  running = was_running;
  return status;
}

bool is_created(cudaStream_t stream) {
  return stream != nullptr && stream != cudaStreamLegacy && stream != cudaStreamPerThread;
}

bool is_capturing(cudaStream_t stream) { return is_created(stream) && stream->captured; }

void enqueue(cudaStream_t stream, std::function<void()> work) {
  if (is_capturing(stream)) {
    stream->captured->push_back(std::move(work));
  } else {
    state.queue.push_back(std::move(work));
  }
}

void run_until(std::size_t position = std::numeric_limits<std::size_t>::max()) {
  for (; state.finished < position && !state.queue.empty(); ++state.finished) {
    state.queue.front()();
    state.queue.pop_front();
  }
}

void copy(void* to, const void* from, std::size_t size, cudaMemcpyKind kind, cudaStream_t stream) {
  const bool up = kind == cudaMemcpyHostToDevice;
  (up ? state.bytes_up : state.bytes_down) += size;
  const void* host = up ? from : to;
  const bool pinned = find(state.pinned, host, size);
  enqueue(stream, [=] {
    ASSERT_TRUE(find(state.device, up ? to : from, size)) << "a copy outside device memory";
    ASSERT_TRUE(!pinned || find(state.pinned, host, size)) << "unpinned before its copy ran";
    std::memcpy(to, from, size);
  });
  if (!pinned) run_until();  // CUDA is done with pageable memory when the call returns.
}

void fill(void* to, int value, std::size_t size, cudaStream_t stream) {
  enqueue(stream, [=] {
    ASSERT_TRUE(find(state.device, to, size)) << "a fill outside device memory";
    std::memset(to, value, size);
  });
}

CUresult get_context(CUcontext* context) {
  *context = reinterpret_cast<CUcontext>(&state);
  return CUDA_SUCCESS;
}

CUresult get_context_id(CUcontext, unsigned long long* id) {
  const std::scoped_lock lock(state.mutex);
  *id = state.context_ids[current_device];
  return CUDA_SUCCESS;
}

cudaError_t find_driver_function(std::string_view name, void** function) {
  *function = name == "cuCtxGetId" ? reinterpret_cast<void*>(get_context_id)
                                   : reinterpret_cast<void*>(get_context);
  return cudaSuccess;
}

}  // namespace

int calls(std::string_view prefix) {
  int count = 0;
  for (const auto& [name, n] : state.calls) count += name.starts_with(prefix) ? n : 0;
  return count;
}

std::size_t bytes_up() { return state.bytes_up; }
std::size_t bytes_down() { return state.bytes_down; }

void clear_counts() {
  state.calls.clear();
  state.bytes_up = state.bytes_down = 0;
}

std::size_t device_bytes() { return total(state.device); }
std::size_t pinned_bytes() { return total(state.pinned); }
std::size_t live_events() { return state.events.size(); }

void fail_call(int n, cudaError_t status) {
  state.calls_to_failure = n;
  state.failure = status;
}

bool failure_pending() { return state.calls_to_failure > 0; }
void fail_all(cudaError_t status) { state.lasting_failure = status; }
void set_device_capacity(std::size_t bytes) { state.capacity = bytes; }
bool is_running() { return running; }

void launch(cudaStream_t stream, std::function<void()> kernel) {
  call("launch", [&] { enqueue(stream, std::move(kernel)); });
}

void test::SetUp() {
  cudaStreamCreate(&stream);
  clear_counts();
}

void test::TearDown() {
  fail_call(0);
  fail_all(cudaSuccess);
  set_device_capacity(std::numeric_limits<std::size_t>::max());
  cudaDeviceSynchronize();
  cudaStreamDestroy(stream);
  ferry::release_caches();
  EXPECT_EQ(device_bytes(), 0);
  EXPECT_EQ(pinned_bytes(), 0);
  EXPECT_EQ(live_events(), 0);
  EXPECT_EQ(current_device, 0);
}

}  // namespace fake_cuda

using namespace fake_cuda;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): CUDA's are camelCase.

cudaError_t cudaGetLastError() { return cudaSuccess; }

const char* cudaGetErrorString(cudaError_t status) {
  return status == cudaErrorMemoryAllocation ? "out of memory" : "injected failure";
}

const char* cudaGetErrorName(cudaError_t) { return "fake"; }

#if CUDART_VERSION >= 12050
cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned,
                                             unsigned long long, cudaDriverEntryPointQueryResult*) {
  return find_driver_function(name, function);
}
#else
cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long,
                                    cudaDriverEntryPointQueryResult*) {
  return find_driver_function(name, function);
}
#endif

cudaError_t cudaGetDeviceCount(int* count) {
  return call(__func__, [&] { *count = 2; });
}

cudaError_t cudaGetDevice(int* device) {
  return call(__func__, [&] { *device = current_device; });
}

cudaError_t cudaSetDevice(int device) {
  return call(__func__, [&] {
    if (device < 0 || device > 1) return cudaErrorInvalidDevice;
    current_device = device;
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceSynchronize() {
  return call(__func__, [] { run_until(); });
}

cudaError_t cudaDeviceReset() {
  return call(__func__, [] {
    run_until();
    std::erase_if(state.device, [](const auto& block) {
      if (block.second.device != current_device) return false;
      std::free(const_cast<std::byte*>(block.first));
      return true;
    });
    std::erase_if(state.pinned, [](const auto& at) { return at.second.device == current_device; });
    std::erase_if(state.events, [](const auto& at) { return at.second.device == current_device; });
    state.context_ids[current_device] = state.next_id++;
  });
}

cudaError_t cudaMalloc(void** pointer, std::size_t size) {
  return call(__func__, [&] {
    if (size > state.capacity - device_bytes()) return cudaErrorMemoryAllocation;
    if (posix_memalign(pointer, 256, size) != 0) return cudaErrorMemoryAllocation;
    std::memset(*pointer, 0xcd, size);
    state.device[static_cast<std::byte*>(*pointer)] = {size, current_device};
    return cudaSuccess;
  });
}

cudaError_t cudaFree(void* pointer) {
  return call(__func__, [&] {
    run_until();
    ASSERT_EQ(state.device.erase(static_cast<std::byte*>(pointer)), 1) << "not an allocation";
    std::free(pointer);
  });
}

cudaError_t cudaHostRegister(void* pointer, std::size_t size, unsigned) {
  return call(__func__, [&] {
    EXPECT_FALSE(find(state.pinned, pointer, 1)) << "pinned twice";
    state.pinned[static_cast<std::byte*>(pointer)] = {size, current_device};
  });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return call(__func__,
              [&] { EXPECT_EQ(state.pinned.erase(static_cast<std::byte*>(pointer)), 1); });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return call(__func__, [&] {
    *attributes = {};
    if (find(state.pinned, pointer, 1)) attributes->type = cudaMemoryTypeHost;
    if (const range* block = find(state.device, pointer, 1)) {
      attributes->type = cudaMemoryTypeDevice;
      attributes->device = block->device;
    }
  });
}

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t size, cudaMemcpyKind kind) {
  return call(__func__, [&] {
    copy(to, from, size, kind, nullptr);
    run_until();
  });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return call(__func__, [&] { copy(to, from, size, kind, stream); });
}

cudaError_t cudaMemsetAsync(void* to, int value, std::size_t size, cudaStream_t stream) {
  return call(__func__, [&] { fill(to, value, size, stream); });
}

cudaError_t cudaMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from,
                              std::size_t from_pitch, std::size_t width, std::size_t rows,
                              cudaMemcpyKind kind, cudaStream_t stream) {
  return call(__func__, [&] {
    if (width > to_pitch || width > from_pitch) return cudaErrorInvalidPitchValue;
    for (std::size_t row = 0; row < rows; ++row) {
      copy(static_cast<std::byte*>(to) + row * to_pitch,
           static_cast<const std::byte*>(from) + row * from_pitch, width, kind, stream);
    }
    return cudaSuccess;
  });
}

cudaError_t cudaMemset2DAsync(void* to, std::size_t pitch, int value, std::size_t width,
                              std::size_t rows, cudaStream_t stream) {
  return call(__func__, [&] {
    for (std::size_t row = 0; row < rows; ++row) {
      fill(static_cast<std::byte*>(to) + row * pitch, value, width, stream);
    }
  });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return call(__func__, [&] { std::swap(*mode, capture_mode); });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return call(__func__, [&] {
    enqueue(stream, [=] {
      running = false;
      function(data);
      running = true;
    });
  });
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return call(__func__, [&] { *stream = new CUstream_st{state.next_id++, {}}; });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return call(__func__, [&] { delete stream; });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return call(__func__, [&] {
    *id = is_created(stream) ? stream->id : state.context_ids[current_device];
    return is_capturing(stream) ? cudaErrorStreamCaptureUnsupported : cudaSuccess;
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return call(__func__, [&] {
    if (is_capturing(stream)) return cudaErrorStreamCaptureUnsupported;
    run_until();
    return cudaSuccess;
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
  return call(__func__, [&] {
    EXPECT_TRUE(state.events.contains(event));
    return is_capturing(stream) ? cudaErrorStreamCaptureIsolation : cudaSuccess;
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) {
  return call(__func__, [&] {
    *event = reinterpret_cast<cudaEvent_t>(state.next_id++);
    state.events[*event] = {current_device, 0};
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return call(__func__, [&] { EXPECT_EQ(state.events.erase(event), 1); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return call(__func__, [&] {
    EXPECT_FALSE(is_capturing(stream)) << "a captured event cannot be waited for";
    EXPECT_EQ(state.events.at(event).device, current_device);
    state.events.at(event).position = state.finished + state.queue.size();
  });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return call(__func__, [&] {
    return state.events.at(event).position <= state.finished ? cudaSuccess : cudaErrorNotReady;
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call(__func__, [&] { run_until(state.events.at(event).position); });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return call(__func__, [&] {
    *status = is_capturing(stream) ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
  });
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode) {
  return call(__func__, [&] { stream->captured.emplace(); });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return call(__func__, [&] { *graph = new CUgraph_st{*std::exchange(stream->captured, {})}; });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* runnable, cudaGraph_t graph, unsigned long long) {
  return call(__func__, [&] { *runnable = reinterpret_cast<cudaGraphExec_t>(graph); });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t runnable, cudaStream_t stream) {
  return call(__func__, [&] {
    for (const auto& work : reinterpret_cast<cudaGraph_t>(runnable)->work) enqueue(stream, work);
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return call(__func__, [&] { delete graph; });
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
