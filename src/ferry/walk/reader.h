#pragma once

#include <ferry/format/config.h>
#include <ferry/format/encoding.h>
#include <ferry/format/error.h>
#include <ferry/layout/scope.h>
#include <ferry/layout/site.h>
#include <ferry/walk/table.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

namespace ferry::detail {

template <class T>
FERRY_INLINE T load(const std::byte* address) {
  T value;
  std::memcpy(&value, address, sizeof(T));
  return value;
}

template <class T>
FERRY_INLINE void store(std::byte* address, T value) {
  std::memcpy(address, &value, sizeof(T));
}

/// Reads slots, on the host or in an arena, and evaluates their rules. An extent that it returns
/// from an arena lies inside that arena and is aligned. One thread uses one reader.
class reader final : public scope {
 public:
  explicit reader(const table& records) : reader(records, records.side) {}

  /// Reads the arena that was written from `records`, which are of the host, at their offsets.
  reader(const table& records, const side& from)
      : scope(from.geometry()), table_(records), side_(from) {}

  /// Where a record's block is on this reader's side.
  FERRY_INLINE const std::byte* address_of(std::uint32_t record) const {
    return side_.what == table_.side.what ? table_[record].address
                                          : side_.arena.data() + table_.offset_of(record);
  }

  /// Throws a ferry::error that names the member if the slot or its rule is at fault.
  FERRY_INLINE extent read(const frame& element, const slot& member) {
    frames_used_ = 0;
    return read_slot({&element, &member});
  }

  /// Where an `into` pointer is in its array, in elements. `array` is what `read` gave.
  std::uint64_t cursor(const frame& element, const slot& member, const extent& array);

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
  FERRY_INLINE extent read_slot(position member) {
    const site& first = *member.at->site;
    const std::byte* const address = member.in->element + member.at->offset[geometry()];
    if (first.storage <= storage::unique && first.storage != storage::span) {
      return read_pointer(member, first, address);
    }
    if (first.nested()) return read_nested(member, first, address);
    return side_.what == side::host ? read_host_container(member, first, address)
                                    : read_flat_container(member, first, address);
  }

  FERRY_INLINE rule_result evaluate(position member, const site& first) {
    rule_result rule;
    if (first.evaluate == nullptr) return rule;
    try {
      first.evaluate(*this, *member.in, *member.at, rule);
    } catch (const std::range_error& fault) {
      fail(member, fault.what(), "correct the members that the rule reads");
    }
    return rule;
  }

  /// A raw pointer on the host, or any link.
  FERRY_INLINE const std::byte* pointee(const std::byte* address) const {
    const auto word = load<std::uintptr_t>(address);
    if (side_.what == side::host) return reinterpret_cast<const std::byte*>(word);
    const bool is_flat = side_.what == side::flat;
    if (word == (is_flat ? null_offset : 0)) return nullptr;
    const std::uintptr_t target =
        is_flat ? reinterpret_cast<std::uintptr_t>(address) + word
                : reinterpret_cast<std::uintptr_t>(side_.arena.data()) + (word - side_.device_address);
    return reinterpret_cast<const std::byte*>(target != 0 ? target : 1);
  }

  /// The usual cases are inline: `ferry::one`, and an array whose rule is only a count.
  FERRY_INLINE extent read_pointer(position member, const site& first, const std::byte* address) {
    const rule_result rule = evaluate(member, first);
    const bool is_array = first.shape == shape::array;
    if (first.plain_pointer && !rule.has_capacity && rule.alignment == 1) {
      const std::byte* const target = pointee(address);
      const std::uint64_t count = is_array ? rule.count : std::int64_t{target != nullptr};
      if (count == 0) return {.address = target, .site = &first, .null = !is_array};
      if (target != nullptr && count < small_count) {
        const extent found{target, count, count, 1, &first};
        if (side_.what != side::host) check_bounds(member, found);
        return found;
      }
    }
    return read_any_pointer(member, rule, address);
  }

  FERRY_INLINE void check_bounds(position member, const extent& found) {
    const layout& type = *found.site->target;
    const std::uint64_t offset = reinterpret_cast<std::uintptr_t>(found.address) -
                                 reinterpret_cast<std::uintptr_t>(side_.arena.data());
    const std::uint64_t units = found.capacity + (found.site->terminated ? 1 : 0);
    const std::uint64_t low_bits = (type.alignment[geometry()] - 1) | (found.alignment - 1);
    std::uint64_t bytes = 0;
    if (offset < side_.first_block || offset > side_.arena.size() ||
        __builtin_mul_overflow(units, type.size[geometry()], &bytes) ||
        bytes > side_.arena.size() - offset ||
        ((offset | side_.alignment) & low_bits) != 0) {
      fail_bounds(member, found);
    }
  }

  /// Fewer elements than this cannot overflow a size, and are not worth a system call to check.
  static constexpr std::uint64_t small_count = std::uint64_t{1} << 20;

  extent read_any_pointer(position member, const rule_result& rule, const std::byte* address);
  extent read_nested(position member, const site& first, const std::byte* address);
  extent read_host_container(position member, const site& first, const std::byte* address);
  extent read_flat_container(position member, const site& first, const std::byte* address);
  contents pointer_contents(position member, const rule_result& rule, const std::byte* address);
  void count_array(position member, const rule_result& rule, extent& found);
  std::uint64_t count_text(position member, const extent& text);
  std::uint64_t alignment_of(position member, const rule_result& rule);
  void check_size(position member, const extent& found);
  [[noreturn]] void fail_bounds(position member, const extent& found);
  [[noreturn]] void fail_overflow(position member, std::uint64_t needed, std::uint64_t capacity);

  position slot_at(const spot& member);
  extent read_for_rule(position member);
  const frame& keep(const frame& element);
  const frame& frame_of(std::uint32_t record, std::uint64_t element);

  const table& table_;
  side side_;
  std::vector<std::unique_ptr<frame>> frames_;
  std::size_t frames_used_ = 0;
  unsigned depth_ = 0;
  std::unique_ptr<std::unordered_map<std::uint32_t, std::uint32_t>> known_roots_;
};

}  // namespace ferry::detail
