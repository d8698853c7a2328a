// FlatBuffers' Verifier makes every bounds check. This file drives it from the generated layouts,
// and adds what a GPU needs: absolute alignment, of vector elements too, since a misaligned load
// ends a kernel. An explicit stack admits any depth, and gives each error its path.

#include <ferry/base/parallel.h>
#include <ferry/format/error.h>
#include <ferry/schema/table.h>
#include <ferry/schema/verify.h>
#include <flatbuffers/buffer.h>
#include <flatbuffers/string.h>
#include <flatbuffers/table.h>
#include <flatbuffers/verifier.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <vector>

namespace ferry::detail {
namespace {

namespace fb = flatbuffers;
using kinds = wire_field::kinds;

/// The whole buffer, or one nested in it.
using region = std::span<const std::uint8_t>;

fb::Verifier verifier_of(region buffer) {
  return fb::Verifier(buffer.data(), buffer.size(), {.max_size = FLATBUFFERS_MAX_64_BUFFER_SIZE});
}

std::uint64_t read_unsigned(const std::uint8_t* at, std::size_t size) {
  if (size == sizeof(std::uint32_t)) return fb::ReadScalar<std::uint32_t>(at);
  std::uint64_t value = 0;
  std::memcpy(&value, at, size);
  return value;
}

/// A table whose fields are being verified.
struct frame {
  region buffer;
  const std::uint8_t* table;
  const wire_layout* layout;
  std::size_t fields_begun = 0;

  // The field in hand, if it is a vector of offsets.
  const std::uint8_t* offsets = nullptr;
  const std::uint8_t* tags = nullptr;
  std::size_t elements_begun = 0;
  std::size_t elements = 0;

  const wire_field& field() const { return layout->fields[fields_begun - 1]; }

  /// The table's own bytes for a field, or null.
  const std::uint8_t* find(std::uint64_t slot) const {
    return reinterpret_cast<const fb::Table*>(table)->GetAddressOf(
        static_cast<fb::voffset_t>(slot));
  }
};

class walker {
 public:
  walker(const std::string& label, wire_origin origin, std::size_t budget, unsigned threads)
      : label_(label), origin_(origin), budget_(budget), threads_(threads) {}

  void verify(region buffer, std::size_t prefix, const wire_layout& root) {
    enter_buffer(buffer, prefix, root);
    finish_frames(0);
  }

 private:
  /// Works until only `depth` frames are left.
  void finish_frames(std::size_t depth) {
    while (stack_.size() > depth) {
      frame& top = stack_.back();
      if (top.elements_begun < top.elements) {
        visit_element(top, top.elements_begun++);
      } else if (top.fields_begun < top.layout->fields.size()) {
        ++top.fields_begun;
        top.elements_begun = top.elements = 0;
        visit_field(top);
      } else {
        stack_.pop_back();
      }
    }
  }

  /// Gives each thread a copy of this walker and a part of the vector in hand, if that is long.
  void share_elements() {
    constexpr std::size_t grain = 16384;
    constexpr std::size_t deepest = 16;  // Keeps the copies cheap.
    const std::size_t depth = stack_.size();
    const std::size_t count = stack_.back().elements;
    if (count < 2 * grain || threads_ < 2 || depth > deepest) return;
    std::atomic<std::size_t> spent = 0;
    run_ranges(threads_, count, grain, [&](std::size_t first, std::size_t last) {
      walker part = *this;
      part.threads_ = 1;
      for (std::size_t i = first; i != last; ++i) {
        part.stack_.back().elements_begun = i + 1;
        part.visit_element(part.stack_.back(), i);
        part.finish_frames(depth);
      }
      spent += budget_ - part.budget_;
    });
    spend(spent);
    stack_.back().elements_begun = count;
  }

  // A visit may push a frame, so it is the last use that its caller makes of `top`.

  void visit_field(frame& top) {
    const wire_field& field = top.field();
    const std::uint8_t* at = top.find(field.id);
    if (at == nullptr) {
      if (field.is_required) reject("a required field is missing");
      if (field.kind == kinds::one_of && field.length_size != 0) tags_of(top, 0);
    } else if (field.length_size != 0) {
      visit_vector(top, follow(top.buffer, at, field.offset_size));
    } else if (field.is_inline()) {
      check_bytes(top.buffer, at, field);
    } else if (field.kind != kinds::one_of) {
      visit_object(top.buffer, follow(top.buffer, at, field.offset_size), field);
    } else if (const std::uint8_t* tag = top.find(field.id - sizeof(fb::voffset_t))) {
      visit_union(top.buffer, at, tag, field);
    }
  }

  void visit_vector(frame& top, const std::uint8_t* vector) {
    const wire_field& field = top.field();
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
      share_elements();
    } else if (field.target != nullptr) {
      enter_buffer({elements, count}, 0, field.target());
    } else if (count != 0) {  // Builders do not align an empty vector.
      check_alignment(elements, field.alignment);
    }
  }

  void visit_element(const frame& top, std::size_t i) {
    const wire_field& field = top.field();
    const std::uint8_t* offset = top.offsets + i * sizeof(fb::uoffset_t);
    if (field.kind == kinds::one_of) {
      visit_union(top.buffer, offset, top.tags + i * field.size, field);
    } else {
      visit_object(top.buffer, follow(top.buffer, offset, sizeof(fb::uoffset_t)), field);
    }
  }

  /// A member that only a newer schema knows is valid, and no typed accessor leads to it.
  void visit_union(region buffer, const std::uint8_t* offset, const std::uint8_t* tag_at,
                   const wire_field& field) {
    const std::uint64_t tag = read_unsigned(tag_at, field.size);
    const auto members = field.target().fields;
    const auto member = std::ranges::lower_bound(members, tag, {}, &wire_field::id);
    if (member != members.end() && member->id == tag) {
      visit_object(buffer, follow(buffer, offset, sizeof(fb::uoffset_t)), *member);
    } else {
      spend();
    }
  }

  /// The table, string or struct that an offset led to.
  void visit_object(region buffer, const std::uint8_t* at, const wire_field& type) {
    spend();
    if (type.kind == kinds::table) {
      enter_table(buffer, at, type.target());
    } else if (type.kind == kinds::structure) {
      check_bytes(buffer, at, type);
    } else if (!verifier_of(buffer).VerifyString(reinterpret_cast<const fb::String*>(at))) {
      reject("the string is misplaced, unterminated, or runs past the end of the buffer");
    }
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

  [[noreturn]] void reject_sharing() const {
    throw error(path(), "the buffer refers to its shared objects too many times",
                "raise wire_options::max_objects if you trust it");
  }

  [[noreturn]] void reject(const char* cause) const {
    throw error(path(), cause,
                origin_ == wire_origin::kernels
                    ? "if the upload was verified, a kernel wrote out of bounds"
                    : "check that the buffer is whole, its root type, and wire_options::prefix");
  }

  [[noreturn]] void reject_alignment(std::size_t alignment) const {
    throw error(path(), "the data is not aligned to " + std::to_string(alignment) + " bytes",
                "keep the buffer at an aligned address, together with any size prefix, and build "
                "a nested buffer's field with force_align");
  }

  /// Tells a table that a kernel marked from a damaged one.
  [[noreturn]] void reject_table(const frame& bad) const {
    const auto verifier = verifier_of(bad.buffer);
    const auto at = static_cast<std::size_t>(bad.table - bad.buffer.data());
    if (origin_ == wire_origin::kernels && verifier.Verify<fb::soffset_t>(at)) {
      const auto word = fb::ReadScalar<fb::soffset_t>(bad.table);
      const std::size_t vtable = at - static_cast<std::size_t>(word & ~lost_write_mark);
      if ((word & lost_write_mark) != 0 && verifier.Verify<fb::voffset_t>(vtable)) {
        const auto* slots = reinterpret_cast<const fb::voffset_t*>(&bad.buffer[vtable]);
        if (verifier.Verify(vtable, slots[0])) reject_lost_write(*bad.layout, slots);
      }
    }
    reject("the table or its vtable is misplaced, or lies outside the buffer");
  }

  [[noreturn]] void reject_lost_write(const wire_layout& layout,
                                      const fb::voffset_t* vtable) const {
    std::string omitted;
    for (const wire_field& field : layout.fields) {
      const bool stored = field.id + 1 < vtable[0] && vtable[field.id / 2] != 0;
      if (stored || field.kind != kinds::scalar || field.length_size != 0) continue;
      omitted.append(omitted.empty() ? "" : " or ").append(field.name);
    }
    throw error(path(), "a kernel wrote a field that the buffer omits (" + omitted + ")",
                "store it when you build the buffer: ForceDefaults(true), or flatc "
                "--force-defaults with the field in the JSON");
  }

  /// Such as "Graph.nodes[7].edges", with the middle of a long path left out.
  std::string path() const {
    constexpr std::size_t shown = 8;
    std::string text = label_;
    for (std::size_t i = 0; i < stack_.size(); ++i) {
      if (i == shown && stack_.size() > 2 * shown) {
        i = stack_.size() - shown;
        text += "..";
      }
      const frame& step = stack_[i];
      text.append(".").append(step.field().name);
      if (step.elements_begun != 0) text += "[" + std::to_string(step.elements_begun - 1) + "]";
    }
    return text;
  }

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
