#include <ferry/base/parallel.h>
#include <ferry/format/error.h>
#include <ferry/schema/offset.h>
#include <ferry/schema/parcel.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace ferry::detail {
namespace {

/// Fewer bytes than this are not worth a thread.
constexpr std::size_t least_share = std::size_t{512} << 10;

/// The batch is a count, then an offset for each root.
constexpr std::size_t entry_position(std::size_t i) { return (i + 1) * sizeof(std::uint64_t); }

void store(std::byte* at, std::uint64_t value) { std::memcpy(at, &value, sizeof value); }

}  // namespace

wire_parcel::wire_parcel(sources buffers, const wire_schema& schema, const wire_options& options,
                         form kind)
    : schema_(schema), options_(options), form_(kind), size_(entry_position(buffers.size())) {
  const std::size_t mask = schema.root->alignment - 1;
  const auto prefix = static_cast<std::size_t>(options.prefix);
  places_.reserve(buffers.size());
  for (const auto bytes : buffers) {
    const auto framed = frame_wire(bytes, schema, options, label(count()));
    const std::size_t position = (size_ + mask) & ~mask;
    std::uint32_t to_root = 0;
    std::memcpy(&to_root, &framed[prefix], sizeof to_root);
    places_.push_back({position, framed.size(), position + prefix + to_root});
    size_ = position + framed.size();
  }
  size_ += wire_tail;
}

std::size_t wire_parcel::root_position(std::size_t i) const {
  if (i >= count()) {
    throw error(label(i), "the batch has " + std::to_string(count()) + " buffers",
                "use an index below size()");
  }
  return places_[i].root;
}

template <class Copy>
void wire_parcel::for_each_piece(Copy copy) const {
  const auto end_of = [](const place& buffer) { return buffer.position + buffer.size; };
  const auto copy_range = [&](std::size_t begin, std::size_t end) {
    auto at = std::ranges::upper_bound(places_, begin, {}, end_of);
    for (; at != places_.end() && at->position < end; ++at) {
      const std::size_t first = std::max(begin, at->position);
      copy(at - places_.begin(), first - at->position, std::min(end, end_of(*at)) - first);
    }
  };
  run_ranges(thread_count(options_.threads), size_, least_share, copy_range);
}

void wire_parcel::fill(std::byte* parcel, sources buffers) const {
  store(parcel, count());
  std::size_t gap = entry_position(count());
  for (std::size_t i = 0; i < count(); ++i) {
    store(parcel + entry_position(i), places_[i].root - entry_position(i));
    std::fill(parcel + gap, parcel + places_[i].position, std::byte{0});
    gap = places_[i].position + places_[i].size;
  }
  std::fill_n(parcel + gap, wire_tail, std::byte{0});
  for_each_piece([&](std::size_t i, std::size_t first, std::size_t size) {
    std::memcpy(parcel + places_[i].position + first, &buffers[i][first], size);
  });
}

void wire_parcel::admit(const std::byte* parcel) const {
  if (options_.verify) verify(parcel, wire_origin::writer);
}

void wire_parcel::unload(const std::byte* parcel, targets buffers) const {
  if (buffers.size() != count()) {
    throw error(schema_.root->name,
                "the batch has " + std::to_string(count()) + " buffers, not " +
                    std::to_string(buffers.size()),
                "download into the buffers that you uploaded");
  }
  for (std::size_t i = 0; i < count(); ++i) {
    if (buffers[i].size() >= buffer_size(i)) continue;
    throw error(label(i),
                "the buffer has " + std::to_string(buffer_size(i)) +
                    " bytes, but there is room for " + std::to_string(buffers[i].size()),
                "download into the bytes that you uploaded");
  }
  verify(parcel, wire_origin::kernels);
  for_each_piece([&](std::size_t i, std::size_t first, std::size_t size) {
    std::memcpy(&buffers[i][first], parcel + places_[i].position + first, size);
  });
}

std::string wire_parcel::label(std::size_t i) const {
  return schema_.root->name + (form_ == form::batch ? "[" + std::to_string(i) + "]" : "");
}

void wire_parcel::verify(const std::byte* parcel, wire_origin origin) const {
  const auto verify_range = [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i != last; ++i) {
      verify_wire({parcel + places_[i].position, places_[i].size}, schema_, options_, label(i),
                  origin);
    }
  };
  // With fewer buffers than threads, it is each buffer's long vectors that are shared out.
  const unsigned threads = thread_count(options_.threads);
  const std::size_t grain = 1 + count() * least_share / size_;
  run_ranges(count() < threads ? 1 : threads, count(), grain, verify_range);
}

}  // namespace ferry::detail
