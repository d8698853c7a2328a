#include <ferry/base/out_of_memory.h>
#include <ferry/format/error.h>
#include <ferry/verify/glance.h>
#include <ferry/walk/bools.h>
#include <ferry/walk/expander.h>
#include <ferry/walk/partition.h>
#include <ferry/walk/reader.h>

#include <algorithm>

namespace ferry::detail {
namespace {

// With more than these, a walk is as quick.
constexpr std::size_t most_visits = 16;
constexpr std::size_t most_claims = 64;

/// Memory that blocks take up. Plain arrays may overlap each other, and nothing else may.
class claims {
 public:
  FERRY_INLINE bool add(address_range range, bool is_plain) {
    if (size_ == most_claims || (range.begin < end_ && clashes(range, is_plain))) return false;
    end_ = std::max(end_, range.end);
    all_[size_++] = {range, is_plain};
    return true;
  }

 private:
  struct claim : address_range {
    bool is_plain;
  };

  bool clashes(address_range range, bool is_plain) const {
    return std::any_of(all_, all_ + size_, [&](const claim& next) {
      return range.begin < next.end && next.begin < range.end && !(is_plain && next.is_plain);
    });
  }

  std::size_t size_ = 0;
  std::uintptr_t end_ = 0;
  claim all_[most_claims];
};

/// Goes breadth first, as packing does, so that most claims ascend.
class glance {
 public:
  explicit glance(const side& arena) : arena_(arena), reader_(arena) {}

  FERRY_INLINE bool run(const root& start) {
    if (!add(static_cast<const std::byte*>(start.address), start.type->type(), 1, {})) return false;
    for (std::size_t i = 0; i != size_; ++i) {
      if (!visit(visits_.of[i])) return false;
    }
    return true;
  }

 private:
  /// A block with links or bools.
  struct elements {
    frame next;
    std::uint64_t count;
    frame holder;
  };

  FERRY_INLINE bool add(const std::byte* address, const layout& type, std::uint64_t count,
                        position from) {
    const auto begin = reinterpret_cast<std::uintptr_t>(address);
    const std::uint64_t units = count + (from.at != nullptr && from.at->site->terminated ? 1 : 0);
    const address_range range{begin, begin + units * type.size[flat_geometry]};
    if (!needs_visit(type, arena_)) return claims_.add(range, type.pointer_free);

    work_ += count * (type.slots.size() + type.bools.size());
    if (size_ == most_visits || work_ > wide || !claims_.add(range, false)) return false;
    elements& added = visits_.of[size_++];
    added.next = {address, &type, 0, frame::no_record, nullptr, from.at};
    added.count = count;
    if (from.in != nullptr) added.next.outer = &(added.holder = *from.in);
    return true;
  }

  FERRY_INLINE bool visit(elements& block) {
    frame& next = block.next;
    const layout& type = *next.type;
    if (!type.bools.empty() &&
        first_bad_bool(type, flat_geometry, next.element, 0, block.count) != block.count) {
      return false;
    }
    while (next.index != block.count) {
      const strided rows{{&next, 1},
                         std::min<std::uint64_t>(column_length, block.count - next.index),
                         type.size[flat_geometry]};
      for (const slot& member : type.slots) {
        if (!reader_.read_column(rows, member, found_) || !add_targets(rows, member)) return false;
      }
      next.index += rows.length;
      next.element += rows.length * rows.stride;
    }
    return true;
  }

  FERRY_INLINE bool add_targets(const strided& rows, const slot& member) {
    if (found_.hull.begin >= found_.hull.end) return true;
    frame row = rows.starts[0];
    if (row.type->ends_in_leaves) return claims_.add(found_.hull, true);
    for (std::size_t i = 0; i != rows.length; ++i, ++row.index, row.element += rows.stride) {
      if (found_.count[i] != 0 &&
          !add(found_.address[i], *member.site->target, found_.count[i], {&row, &member})) {
        return false;
      }
    }
    return true;
  }

  const side& arena_;
  reader reader_;
  column found_;
  claims claims_;
  std::uint64_t work_ = 0;
  std::size_t size_ = 0;
  union uninitialised {
    uninitialised() {}  // NOLINT(modernize-use-equals-default)
    elements of[most_visits];
  } visits_;
};

}  // namespace

bool is_sound_at_a_glance(const side& arena, const root& start) try {
  return start.type->has_only_plain_slots &&
         reporting_exhaustion("open", [&] { return glance(arena).run(start); });
} catch (const error&) {
  return false;
}

}  // namespace ferry::detail
