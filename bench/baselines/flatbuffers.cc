#include "bench/baselines/flatbuffers.h"

#include <limits>
#include <new>
#include <utility>
#include <vector>

#include "bench/baselines/workloads_generated.h"
#include "bench/harness/staging.h"

namespace bench {
namespace {

using flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;

/// Gives a builder one fixed buffer.
class fixed_allocator : public flatbuffers::Allocator {
 public:
  explicit fixed_allocator(std::uint8_t* buffer) : buffer_(buffer) {}

  std::uint8_t* allocate(std::size_t /*size*/) override {
    if (!buffer_) throw std::bad_alloc();
    return std::exchange(buffer_, nullptr);
  }

  void deallocate(std::uint8_t* /*buffer*/, std::size_t /*size*/) override {}

 private:
  std::uint8_t* buffer_;
};

void build(FlatBufferBuilder& builder, const Table& table, std::vector<Offset<wire::Bin>>& bins) {
  builder.Clear();
  bins.resize(table.size);
  for (int i = table.size - 1; i >= 0; --i) {  // The builder goes down, so readers will go up.
    const Bin& bin = table.bins[i];
    bins[i] = wire::CreateBin(builder, builder.CreateVector(bin.items, bin.count));
  }
  builder.Finish(wire::CreateBins(builder, builder.CreateVector(bins)));
}

Offset<wire::Node> build(FlatBufferBuilder& builder, const Node* node) {
  if (!node) return {};
  const auto right = build(builder, node->right);
  const auto left = build(builder, node->left);
  return wire::CreateNode(builder, node->key, left, right);
}

std::uint64_t digest_of_bins(const void* buffer) {
  checksum sum;
  for (const wire::Bin* bin : *flatbuffers::GetRoot<wire::Bins>(buffer)->bins()) {
    sum.add(bin->items()->data(), bin->items()->size());
  }
  return sum.value();
}

bool same_tree(const wire::Node* built, const Node* node) {
  if (!built || !node) return !built && !node;
  return built->key() == node->key && same_tree(built->left(), node->left) &&
         same_tree(built->right(), node->right);
}

template <class Root>
void time_verifier(meter& meter, const FlatBufferBuilder& builder) {
  const auto verify = [&](std::size_t size) {
    constexpr auto unlimited = std::numeric_limits<flatbuffers::uoffset_t>::max();
    return flatbuffers::Verifier(builder.GetBufferPointer(), size, unlimited, unlimited)
        .VerifyBuffer<Root>();
  };
  meter.time([&] { meter.expect(verify(builder.GetSize()), "a good buffer was refused"); });
  meter.expect(!verify(builder.GetSize() / 2), "half a buffer was accepted");
}

}  // namespace

void time_flatbuffers_upload(meter& meter, bins_workload& data) {
  const std::size_t capacity = (data.bytes / 4096 + 2) * 4096;
  const staging buffer(capacity);
  fixed_allocator allocator(buffer.at<std::uint8_t>());
  FlatBufferBuilder builder(capacity, &allocator);
  std::vector<Offset<wire::Bin>> bins;
  meter.time([&] {
    build(builder, data.root, bins);
    buffer.send(builder.GetSize(), builder.GetBufferPointer() - buffer.at<std::uint8_t>());
  });
  buffer.forget();
  buffer.fetch(capacity);
  meter.expect(digest_of_bins(builder.GetBufferPointer()) == data.expected);
}

void time_flatbuffers_verifier(meter& meter, bins_workload& data) {
  FlatBufferBuilder builder(data.bytes + 4096);
  std::vector<Offset<wire::Bin>> bins;
  build(builder, data.root, bins);
  meter.expect(digest_of_bins(builder.GetBufferPointer()) == data.expected);
  time_verifier<wire::Bins>(meter, builder);
}

void time_flatbuffers_verifier(meter& meter, tree_workload& data) {
  FlatBufferBuilder builder(data.bytes + 4096);
  builder.Finish(build(builder, &data.root));
  meter.expect(same_tree(flatbuffers::GetRoot<wire::Node>(builder.GetBufferPointer()), &data.root));
  time_verifier<wire::Node>(meter, builder);
}

}  // namespace bench
