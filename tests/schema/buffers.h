#pragma once

#include <ferry/format/error.h>
#include <flatbuffers/flatbuffers.h>

#include <cstdint>
#include <new>
#include <string>

#include "features_generated.h"

namespace schema_test {

struct build_options {
  bool force_defaults = false;
  bool size_prefixed = false;
};

/// flatc's code needs the 32-byte alignment of `Pose`, which its default allocator does not give.
struct aligned_allocator : flatbuffers::Allocator {
  static constexpr std::align_val_t alignment{32};
  std::uint8_t* allocate(std::size_t size) override {
    return static_cast<std::uint8_t*>(operator new(size, alignment));
  }
  void deallocate(std::uint8_t* bytes, std::size_t /*size*/) override {
    operator delete(bytes, alignment);
  }
};

/// A buffer written by flatc's own code.
inline flatbuffers::DetachedBuffer build(const demo::EverythingT& object,
                                         const build_options& options = {}) {
  static aligned_allocator allocator;
  flatbuffers::FlatBufferBuilder builder(1024, &allocator, false, 32);
  builder.ForceDefaults(options.force_defaults);
  const auto root = demo::Everything::Pack(builder, &object);
  (options.size_prefixed ? demo::FinishSizePrefixedEverythingBuffer : demo::FinishEverythingBuffer)(
      builder, root);
  return builder.Release();
}

inline demo::ItemT item(const std::string& name, int count) {
  demo::ItemT result;
  result.name = name;
  result.count = count;
  return result;
}

/// An object with a few values of each kind. Its item "pear" has the default count.
inline demo::EverythingT everything() {
  demo::EverythingT all;
  all.title = "all";
  all.scalars = std::make_unique<demo::ScalarsT>();
  all.scalars->i32 = 5;
  all.pose = std::make_unique<demo::geometry::Pose>(true, 2.5, demo::geometry::Point(1, 2, 3),
                                                    demo::geometry::Axis_Z);
  all.grid = std::make_unique<demo::Grid>();
  all.doubles = {1, 2, 3};
  all.aligned = {1, 2, 3, 4};
  all.points = {{1, 2, 3}, {4, 5, 6}};
  all.cells = {{2, 20}, {7, 70}};
  all.names = {"a", std::string("b\0c", 3)};
  for (const auto& one : {item("apple", 3), item("pear", 1), item("éclair", 8)}) {
    all.items.push_back(std::make_unique<demo::ItemT>(one));
  }
  all.shape.type = demo::Shape_Item;
  // With a plain `new`, nvcc 13.0 aborts at -O3.
  all.shape.value = std::make_unique<demo::ItemT>(item("box", 4)).release();
  all.shapes.resize(2);
  all.shapes[0].type = demo::Shape_Spot;
  all.shapes[0].value = new demo::geometry::Point(7, 8, 9);
  all.shapes[1].type = demo::Shape_Label;
  all.shapes[1].value = new std::string("label");
  return all;
}

/// What flatc's own verifier says.
template <class Bytes>
bool flatc_accepts(const Bytes& bytes) {
  flatbuffers::Verifier verifier(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
  return demo::VerifyEverythingBuffer(verifier);
}

/// The message of the `ferry::error` that `call` throws.
template <class Call>
std::string error_of(Call call) {
  try {
    call();
  } catch (const ferry::error& failure) {
    return failure.what();
  }
  return "no error";
}

}  // namespace schema_test
