// FlatBuffers' Verifier makes every bounds check. This file drives it from the generated layouts,
// and adds what a GPU needs: absolute alignment, of vector elements too, since a misaligned load
// ends a kernel. An explicit stack admits any depth, and gives each error its path.

#include <ferry/base/parallel.h>
#include <ferry/format/error.h>
#include <ferry/schema/trail.h>
#include <ferry/schema/verify.h>
#include <flatbuffers/buffer.h>
#include <flatbuffers/string.h>
#include <flatbuffers/table.h>
#include <flatbuffers/verifier.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <optional>
#include <vector>

namespace ferry::detail {
namespace {

namespace fb = flatbuffers;
using kinds = wire_field::kinds;
using frame = wire_frame;
using region = wire_region;

/// Of a vector's elements: how many repay waking threads, and how many each then takes.
constexpr std::size_t least_for_threads = 4096;
constexpr std::size_t grain = 512;

std::uint64_t read_unsigned(const std::uint8_t* at, std::size_t size) {
  if (size == sizeof(std::uint32_t)) return fb::ReadScalar<std::uint32_t>(at);
  std::uint64_t value = 0;
  std::memcpy(&value, at, size);
  return value;
}

class walker {
 public:
  walker(const std::string& label, wire_origin origin, std::size_t budget, unsigned threads)
      : label_(label), origin_(origin), budget_(budget), threads_(threads) {}

  void verify(region buffer, std::size_t prefix, const wire_layout& root) {
    enter_buffer(buffer, prefix, root);
    finish_frames(0, 0);
  }

 private:
  /// Works until only `depth` frames are left, and the last of them is at element `end`.
  __attribute__((flatten, noinline)) void finish_frames(std::size_t depth, std::size_t end) {
    while (!stack_.empty()) {
      frame& top = stack_.back();
      if (stack_.size() == depth && top.elements_begun == end) return;
      if (top.elements_begun < top.elements) {
        if (!visit_element(top, top.elements_begun++)) continue;
      }
      if (visit_fields(stack_.back())) stack_.pop_back();
    }
  }

  /// Goes on until a field leaves something to do. Returns whether none did.
  bool visit_fields(frame& top) {
    const std::span<const wire_field> fields = top.layout->fields;
    const auto* const vtable = reinterpret_cast<const fb::voffset_t*>(
        reinterpret_cast<const fb::Table*>(top.table)->GetVTable());
    top.elements_begun = top.elements = 0;
    for (std::size_t i = top.fields_begun; i != fields.size();) {
      const wire_field& field = fields[i];
      top.fields_begun = ++i;
      const std::size_t offset =
          field.id < vtable[0] ? vtable[field.id / sizeof(fb::voffset_t)] : 0;
      if (visit_field(top, field, offset != 0 ? top.table + offset : nullptr)) return false;
    }
    return true;
  }

  /// Gives each thread a copy of this walker and a part of the vector in hand.
  __attribute__((noinline)) void share_elements() {
    constexpr std::size_t deepest = 16;  // Keeps the copies cheap.
    const std::size_t depth = stack_.size();
    const std::size_t count = stack_.back().elements;
    if (depth > deepest) return;
    std::atomic<std::size_t> spent = 0;
    run_ranges(threads_, count, grain, [&](std::size_t first, std::size_t last) {
      walker part = *this;
      part.threads_ = 1;
      part.stack_.back().elements_begun = first;
      part.finish_frames(depth, last);
      spent += budget_ - part.budget_;
    });
    spend(spent);
    stack_.back().elements_begun = count;
  }

  // A visit returns whether it has left something to do: elements, or a frame that it pushed. Its
  // caller then makes no more use of `top`.

  bool visit_field(frame& top, const wire_field& field, const std::uint8_t* at) {
    if (at == nullptr) {
      if (field.is_required) reject("a required field is missing");
      if (field.kind == kinds::one_of && field.length_size != 0) tags_of(top, 0);
    } else if (field.length_size != 0) {
      return visit_vector(top, field, follow(top.buffer, at, field.offset_size));
    } else if (field.is_inline()) {
      check_bytes(top.buffer, at, field);
    } else if (field.kind != kinds::one_of) {
      return visit_object(top.buffer, follow(top.buffer, at, field.offset_size), field);
    } else if (const std::uint8_t* tag = top.find(field.id - sizeof(fb::voffset_t))) {
      return visit_union(top.buffer, at, tag, field);
    }
    return false;
  }

  bool visit_vector(frame& top, const wire_field& field, const std::uint8_t* vector) {
    const std::size_t stride = field.is_inline() ? field.size : sizeof(fb::uoffset_t);
    const auto verifier = verifier_of(top.buffer);
    if (!(field.length_size == 8 ? verifier.VerifyVectorOrString<std::uint64_t>(vector, stride)
                                 : verifier.VerifyVectorOrString(vector, stride))) {
      reject("the vector is misplaced, or runs past the end of the buffer");
    }
    check_alignment(vector, field.length_size);
    const std::size_t count = read_unsigned(vector, field.length_size);
    const std::uint8_t* elements = vector + field.length_size;
    if (!field.is_inline()) {
      if (field.kind == kinds::one_of) top.tags = tags_of(top, count);
      top.offsets = elements;
      top.elements = count;
      if (count >= least_for_threads && threads_ > 1) share_elements();
      return true;
    }
    if (field.target != nullptr) {
      enter_buffer({elements, count}, 0, field.target());
      return true;
    }
    // Builders do not align an empty vector.
    if (count != 0) check_alignment(elements, field.alignment);
    return false;
  }

  bool visit_element(const frame& top, std::size_t i) {
    const wire_field& field = top.field();
    const std::uint8_t* offset = top.offsets + i * sizeof(fb::uoffset_t);
    if (field.kind == kinds::one_of)
      return visit_union(top.buffer, offset, top.tags + i * field.size, field);
    return visit_object(top.buffer, follow(top.buffer, offset, sizeof(fb::uoffset_t)), field);
  }

  /// A member that only a newer schema knows is valid, and no typed accessor leads to it.
  bool visit_union(region buffer, const std::uint8_t* offset, const std::uint8_t* tag_at,
                   const wire_field& field) {
    const std::uint64_t tag = read_unsigned(tag_at, field.size);
    const auto members = field.target().fields;
    const auto member = std::ranges::lower_bound(members, tag, {}, &wire_field::id);
    if (member != members.end() && member->id == tag)
      return visit_object(buffer, follow(buffer, offset, sizeof(fb::uoffset_t)), *member);
    spend();
    return false;
  }

  /// The table, string or struct that an offset led to.
  bool visit_object(region buffer, const std::uint8_t* at, const wire_field& type) {
    spend();
    if (type.kind == kinds::table) {
      enter_table(buffer, at, type.target());
    } else if (type.kind == kinds::structure) {
      check_bytes(buffer, at, type);
    } else if (!verifier_of(buffer).VerifyString(reinterpret_cast<const fb::String*>(at))) {
      reject("the string is misplaced, unterminated, or runs past the end of the buffer");
    }
    return type.kind == kinds::table;
  }

  void enter_buffer(region buffer, std::size_t prefix, const wire_layout& root) {
    if (buffer.size() < FLATBUFFERS_MIN_BUFFER_SIZE) reject("too few bytes for a FlatBuffer");
    spend();
    enter_table(buffer, follow(buffer, buffer.data() + prefix, sizeof(fb::uoffset_t)), root);
  }

  void enter_table(region buffer, const std::uint8_t* table, const wire_layout& layout) {
    if (!verifier_of(buffer).VerifyTableStart(table)) reject_table({buffer, table, &layout});
    stack_.push_back({buffer, table, &layout});
  }

  /// The tags of a vector of `count` unions. They are the field before it, so already verified.
  const std::uint8_t* tags_of(const frame& top, std::size_t count) const {
    const std::uint8_t* at = top.find(top.field().id - sizeof(fb::voffset_t));
    const std::uint8_t* tags = at != nullptr ? at + fb::ReadScalar<fb::uoffset_t>(at) : nullptr;
    if (count != (tags != nullptr ? fb::ReadScalar<fb::uoffset_t>(tags) : 0)) {
      reject("the vector of unions and its _type vector differ in length");
    }
    return tags != nullptr ? tags + sizeof(fb::uoffset_t) : nullptr;
  }

  const std::uint8_t* follow(region buffer, const std::uint8_t* offset, std::size_t size) const {
    const auto verifier = verifier_of(buffer);
    const auto at = static_cast<std::size_t>(offset - buffer.data());
    if (at < buffer.size() && at % size == 0) check_alignment(offset, size);
    const std::size_t distance =
        size == 8 ? verifier.VerifyOffset<fb::uoffset64_t>(at) : verifier.VerifyOffset(at);
    if (distance == 0) reject("an offset is misplaced, or leads out of the buffer");
    return offset + distance;
  }

  void check_bytes(region buffer, const std::uint8_t* at, const wire_field& type) const {
    check_alignment(at, type.alignment);
    if (!verifier_of(buffer).VerifyFieldStruct(at, 0, type.size, type.alignment)) {
      reject("the value is misplaced, or runs past the end of the buffer");
    }
  }

  void check_alignment(const std::uint8_t* at, std::size_t alignment) const {
    const std::size_t needed = std::min(alignment, widest_load);
    if ((reinterpret_cast<std::uintptr_t>(at) & (needed - 1)) != 0) reject_alignment(needed);
  }

  void spend(std::size_t objects = 1) {
    if (objects > budget_) reject_sharing();
    budget_ -= objects;
  }

  [[noreturn, gnu::noinline]] void reject_sharing() const {
    throw error(path(), "the buffer refers to its shared objects too many times",
                "raise wire_options::max_objects if you trust it");
  }

  [[noreturn, gnu::noinline]] void reject(const char* cause) const {
    throw error(path(), cause,
                origin_ == wire_origin::kernels
                    ? "if the upload was verified, a kernel wrote out of bounds"
                    : "check that the buffer is whole, its root type, and wire_options::prefix");
  }

  [[noreturn, gnu::noinline]] void reject_alignment(std::size_t alignment) const {
    throw error(path(), "the data is not aligned to " + std::to_string(alignment) + " bytes",
                "keep the buffer at an aligned address, together with any size prefix, and build "
                "a nested buffer's field with force_align");
  }

  [[noreturn, gnu::noinline]] void reject_table(const frame& bad) const {
    const auto omitted = origin_ == wire_origin::kernels ? fields_of_lost_write(bad) : std::nullopt;
    if (!omitted) reject("the table or its vtable is misplaced, or lies outside the buffer");
    throw error(path(), "a kernel wrote a field that the buffer omits (" + *omitted + ")",
                "store it when you build the buffer: ForceDefaults(true), or flatc "
                "--force-defaults with the field in the JSON");
  }

  std::string path() const { return path_of(label_, stack_); }

  const std::string& label_;
  wire_origin origin_;
  std::size_t budget_;
  unsigned threads_;
  std::vector<frame> stack_;
};

}  // namespace

void verify_wire(std::span<const std::byte> buffer, const wire_schema& schema,
                 const wire_options& options, const std::string& label, wire_origin origin) {
  constexpr std::size_t least_budget = 1'000'000;
  const std::size_t budget =
      options.max_objects != 0 ? options.max_objects : least_budget + buffer.size();
  walker(label, origin, budget, thread_count(options.threads))
      .verify({reinterpret_cast<const std::uint8_t*>(buffer.data()), buffer.size()},
              static_cast<std::size_t>(options.prefix), *schema.root);
}

}  // namespace ferry::detail
