#include "bench/baselines/copy_per_array.h"

#include <ferry/cuda/check.h>

#include "bench/baselines/bins_by_hand.h"
#include "bench/baselines/way.h"

namespace bench {
namespace {

using ferry::detail::check;

std::uint64_t digest_on_device(const Table* table) {
  const Table copy = fetch_array(table, 1)[0];
  checksum sum;
  for (const Bin& bin : fetch_array(copy.bins, copy.size)) {
    sum.add(fetch_array(bin.items, bin.count).data(), bin.count);
  }
  return sum.value();
}

}  // namespace

void copy_bytes(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  if (bytes > 0) check(cudaMemcpy(to, from, bytes, kind), "copying");
}

void* device_copies::add_bytes(const void* source, std::size_t bytes) {
  void* block = nullptr;
  check(cudaMalloc(&block, bytes), "allocating");
  blocks_.emplace_back(block, cudaFree);
  copy_bytes(block, source, bytes, cudaMemcpyHostToDevice);
  return block;
}

void time_copy_per_member(meter& meter, bins_workload& data) {
  const auto deep_copy = [&](device_copies&& copies, auto use) {
    std::vector<Bin> bins(data.root.bins, data.root.bins + data.root.size);
    for (Bin& bin : bins) bin.items = copies.add(bin.items, bin.count);
    const Table table{data.root.size, copies.add(bins.data(), bins.size())};
    use(copies.add(&table, 1));
  };
  meter.time([&] { deep_copy({}, [](const Table*) {}); });
  deep_copy({},
            [&](const Table* table) { meter.expect(digest_on_device(table) == data.expected); });
}

#if CUDART_VERSION >= 12080
void time_batched_copy(meter& meter, bins_workload& data) {
  cudaStream_t stream = nullptr;  // The call refuses the default stream.
  check(cudaStreamCreate(&stream), "creating a stream");
  const std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)> owner(stream, cudaStreamDestroy);
  const staging buffer(room_for(data));
  const int size = data.root.size;
  std::vector<void*> targets(size + 1), sources(size + 1);
  std::vector<std::size_t> sizes(size + 1);

  meter.time([&] {
    Bin* const bins = buffer.at<Bin>(sizeof(Table));
    *buffer.at<Table>() = {size, buffer.to_device(bins)};
    auto* items = buffer.to_device(reinterpret_cast<std::uint32_t*>(bins + size));
    for (int i = 0; i < size; items += bins[i++].count) {
      bins[i] = {items, data.root.bins[i].count};
      targets[i] = items;
      sources[i] = data.root.bins[i].items;
      sizes[i] = bins[i].count * sizeof(*items);
    }
    targets[size] = buffer.device;
    sources[size] = buffer.host;
    sizes[size] = sizeof(Table) + size * sizeof(Bin);

    cudaMemcpyAttributes attributes{};
    attributes.srcAccessOrder = cudaMemcpySrcAccessOrderAny;
    std::size_t first = 0;
#if CUDART_VERSION >= 13000
    const auto status = cudaMemcpyBatchAsync(targets.data(), sources.data(), sizes.data(),
                                             sizes.size(), &attributes, &first, 1, stream);
#else
    std::size_t failed = 0;
    const auto status = cudaMemcpyBatchAsync(targets.data(), sources.data(), sizes.data(),
                                             sizes.size(), &attributes, &first, 1, &failed, stream);
#endif
    check(status, "copying a batch");
    check(cudaStreamSynchronize(stream), "waiting for a batch");
  });
  check_device(meter, data, hand_bins(data), buffer, data.bytes);
}
#endif

}  // namespace bench
