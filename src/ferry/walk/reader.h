#pragma once

#include <ferry/base/branchless.h>
#include <ferry/base/load.h>
#include <ferry/format/config.h>
#include <ferry/format/encoding.h>
#include <ferry/format/error.h>
#include <ferry/layout/scope.h>
#include <ferry/layout/site.h>
#include <ferry/walk/columns.h>
#include <ferry/walk/table.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

namespace ferry::detail {

/// Reads slots, on the host or in an arena, and evaluates their rules. An extent that it returns
/// from an arena lies inside that arena and is aligned. One thread uses one reader.
class reader final : public scope {
 public:
  explicit reader(const table& records) : reader(records, records.side) {}

  /// Reads the arena that was written from `records`, which are of the host, at their offsets.
  reader(const table& records, const side& from)
      : scope(from.geometry()), table_(&records), side_(from) {}

  /// Serves the rules of elements that have no records, and only plain slots.
  explicit reader(const side& from) : scope(from.geometry()), side_(from) {}

  /// Frees the frames that rules have used.
  FERRY_INLINE void forget() {
    frames_used_ = 0;
    recent_.block = frame::no_record;
    recent_.root = nullptr;
    recent_.followed.from.in = nullptr;
  }

  /// Where a record's block is on this reader's side.
  FERRY_INLINE const std::byte* address_of(std::uint32_t record) const {
    return side_.what == table_->side.what ? (*table_)[record].address
                                           : side_.arena.data() + table_->offset_of(record);
  }

  /// Throws a ferry::error that names the member if the slot or its rule is at fault.
  extent read(const frame& element, const slot& member) {
    forget();
    return read_slot({&element, &member});
  }

  /// Reads one slot of many elements, if each is one of some alternatives, or leads to a modest
  /// count of the slot's one type with one alignment, and none is at fault. Otherwise it returns
  /// false, and `read` must be asked about each.
  bool read_column(const strided& elements, const slot& member, column& out);

  /// The first step of that: the numbers that the slot's rule gives, if it has one.
  /// The counts are not yet checked.
  bool rule_column(const strided& elements, const slot& member, column& out);

  /// The second step, for a plain slot.
  bool target_column(const strided& elements, const slot& member, column& out);

  /// For one of the `cursor_slots`, `read_column` of the array that it points into. It returns
  /// false too if a cursor is at fault.
  bool cursor_column(const strided& elements, const slot& member, column& out);

  /// Reads a pointer to one object of `type` that has no rule. Returns false if it is at fault.
  FERRY_INLINE bool read_link(const std::byte* at, const layout& type,
                              const std::byte*& target) const {
    target = pointee(at);
    return side_.what == side::host || target == nullptr ||
           side_.has_block(side_.offset_of(target), type.size[geometry()],
                           type.alignment[geometry()] - 1);
  }

  /// Where an `into` pointer is in its array, in elements. `array` is what `read` gave.
  std::uint64_t cursor(const frame& element, const slot& member, const extent& array);
  std::uint64_t cursor(std::uint32_t record);

  /// The slot of the array that an `into` pointer's rule names. Its `in` is null for a C array.
  position array_of_cursor(const frame& element, const slot& member);
  position array_of_last_cursor() const { return last_whole_; }

  [[noreturn]] void fail(position member, const std::string& cause, const char* remedy);
  std::string path(position member);

  position outer(const frame& element) override;
  spot root(const frame& element) override;
  spot context() override;
  spot follow(const spot& member, std::int64_t index) override;
  std::uint64_t count(const spot& member) override;
  rule_values whole(const spot& member) override;
  std::uintptr_t target(const spot& member) override;

 private:
  struct followed_slot {
    position from;
    const std::byte* address;
    std::uint64_t count;
    std::uint64_t capacity;
    const detail::site* site;
  };

  /// What rules have looked up last. Those of a column mostly ask for the same again.
  struct lookups {
    std::uint32_t block = frame::no_record;
    position holder = {};  ///< Of that block.
    const frame* root = nullptr;
    followed_slot followed = {};
    // What its frame was at, since that moves along a column.
    const std::byte* element = nullptr;
    std::uint32_t record = 0;
  };

  /// A raw pointer on the host, or any link.
  FERRY_INLINE const std::byte* pointee(const std::byte* address) const {
    const auto word = load<std::uintptr_t>(address);
    if (side_.what == side::host) return reinterpret_cast<const std::byte*>(word);
    const bool is_flat = side_.what == side::flat;
    const std::uintptr_t target = is_flat ? reinterpret_cast<std::uintptr_t>(address) + word
                                          : reinterpret_cast<std::uintptr_t>(side_.arena.data()) +
                                                (word - side_.device_address);
    // A link that is not null must not look it, even if it leads to address 0.
    return reinterpret_cast<const std::byte*>(
        choose(word != (is_flat ? null_offset : 0), target + (target == 0 ? 1 : 0), 0));
  }

  void address_column(const strided& elements, const slot& member, column& out) const;
  bool count_column(const strided& elements, const slot& member, column& out) const;
  bool read_unusual_column(const strided& elements, const slot& member, column& out);
  bool choice_column(const strided& elements, const slot& member, column& out);
  bool text_column(const strided& elements, const slot& member, column& out);
  bool column_is_in_bounds(const site& how, std::size_t size, column& found) const;

  extent read_slot(position member);
  rule_result evaluate(position member, const site& first);
  extent read_pointer(position member, const std::byte* address);
  bool is_stray(const std::byte* cursor, const std::byte* array) const;
  extent read_nested(position member, const site& first, const std::byte* address);
  extent read_host_container(position member, const site& first, const std::byte* address);
  extent read_compact(position member, const site& first, const std::byte* address);
  extent read_flat_container(position member, const site& first, const std::byte* address);
  contents pointer_contents(position member, const rule_result& rule, const std::byte* address);
  void count_array(position member, const rule_result& rule, extent& found);
  /// Of a text that starts in bounds, with its terminator. It is 0 if there is none.
  std::uint64_t units_of_text(const std::byte* text, const layout& type) const;
  std::uint64_t count_text(position member, const extent& text);
  std::uint64_t alignment_of(position member, const rule_result& rule);
  void check_bounds(position member, const extent& found);
  void check_size(position member, const extent& found);
  [[noreturn]] void fail_bounds(position member, const extent& found);
  [[noreturn]] void fail_too_long(position member);
  [[noreturn]] void fail_overflow(position member, std::uint64_t needed, std::uint64_t capacity);

  position slot_at(const spot& member);
  void read_anew(const spot& member);
  const followed_slot& read_for_rule(const spot& member);
  const frame& keep(const frame& element);
  const frame& frame_of(std::uint32_t record, std::uint64_t element);

  const table* table_ = nullptr;
  side side_;
  std::vector<std::unique_ptr<frame>> frames_;
  std::size_t frames_used_ = 0;
  lookups recent_;
  unsigned depth_ = 0;
  position last_whole_ = {};
  std::unique_ptr<std::unordered_map<std::uint32_t, std::uint32_t>> known_roots_;
};

}  // namespace ferry::detail
