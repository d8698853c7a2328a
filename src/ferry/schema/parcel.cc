#include <ferry/format/error.h>
#include <ferry/schema/batch.h>
#include <ferry/schema/parcel.h>

#include <cstdint>
#include <cstring>

namespace ferry::detail {
namespace {

/// The batch is a count, then an offset for each root.
constexpr std::size_t entry_position(std::size_t i) { return (i + 1) * sizeof(std::uint64_t); }

void store(std::byte* at, std::uint64_t value) { std::memcpy(at, &value, sizeof value); }

}  // namespace

wire_parcel::wire_parcel(sources buffers, const wire_schema& schema, const wire_options& options,
                         form kind)
    : schema_(schema), options_(options), form_(kind), size_(entry_position(buffers.size())) {
  const std::size_t mask = schema.root->alignment - 1;
  places_.reserve(buffers.size());
  for (const auto bytes : buffers) {
    const auto framed = frame_wire(bytes, schema, options, label(places_.size()));
    places_.push_back({(size_ + mask) & ~mask, framed.size()});
    size_ = places_.back().position + framed.size();
  }
}

void wire_parcel::fill(std::byte* parcel, sources buffers) const {
  store(parcel, count());
  for (std::size_t i = 0; i < count(); ++i) {
    const auto [position, size] = places_[i];
    const std::size_t gap =
        i == 0 ? entry_position(count()) : places_[i - 1].position + places_[i - 1].size;
    std::memset(parcel + gap, 0, position - gap);
    std::memcpy(parcel + position, buffers[i].data(), size);
    if (options_.verify) verify(parcel, i, wire_origin::writer);
    const auto* root =
        wire_root<std::byte>(parcel + position, static_cast<std::ptrdiff_t>(options_.prefix));
    store(parcel + entry_position(i), root - (parcel + entry_position(i)));
  }
}

std::size_t wire_parcel::root_position(const std::byte* parcel, std::size_t i) {
  return wire_at<const wire_offset<std::byte, std::uint64_t>>(parcel, entry_position(i))->get() -
         parcel;
}

void wire_parcel::unload(const std::byte* parcel, targets buffers) const {
  if (buffers.size() != count()) {
    throw error(schema_.root->name,
                "the batch has " + std::to_string(count()) + " buffers, not " +
                    std::to_string(buffers.size()),
                "download into the buffers that you uploaded");
  }
  for (std::size_t i = 0; i < count(); ++i) {
    if (buffers[i].size() < buffer_size(i)) {
      throw error(label(i),
                  "the buffer has " + std::to_string(buffer_size(i)) + " bytes, but there is room for " +
                      std::to_string(buffers[i].size()),
                  "download into the bytes that you uploaded");
    }
    verify(parcel, i, wire_origin::kernels);
  }
  for (std::size_t i = 0; i < count(); ++i) {
    std::memcpy(buffers[i].data(), parcel + places_[i].position, buffer_size(i));
  }
}

std::string wire_parcel::label(std::size_t i) const {
  return schema_.root->name + (form_ == form::batch ? "[" + std::to_string(i) + "]" : "");
}

void wire_parcel::verify(const std::byte* parcel, std::size_t i, wire_origin origin) const {
  verify_wire({parcel + places_[i].position, places_[i].size}, schema_, options_, label(i), origin);
}

}  // namespace ferry::detail
