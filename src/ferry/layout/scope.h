#pragma once

#include <ferry/format/config.h>
#include <ferry/layout/layout.h>

#include <cstddef>
#include <cstdint>
#include <span>

namespace ferry::detail {

class scope;

/// One element of one block.
struct frame {
  static constexpr std::uint32_t no_record = ~std::uint32_t{0};

  const std::byte* element;
  const layout* type;
  std::uint64_t index = 0;
  std::uint32_t record = no_record;  ///< The block, if a walk has recorded it.
  const frame* outer = nullptr;      ///< Otherwise, the element that leads here,
  const slot* via = nullptr;         ///< and through which slot.
};

/// Elements of one type: `length` consecutive ones from each of `starts` on.
struct strided {
  std::size_t size() const { return starts.size() * length; }

  /// Calls `visit(frame)` on each.
  template <class Visit>
  FERRY_INLINE void each(Visit visit) const {
    const std::size_t count = length;
    const std::uint64_t step = stride;
    for (frame next : starts) {
      for (std::size_t i = 0; i != count; ++i, next.element += step, ++next.index) visit(next);
    }
  }

  std::span<const frame> starts;
  std::size_t length = 1;
  std::uint64_t stride = 0;
};

/// A slot of an element.
struct position {
  const frame* in;
  const slot* at;
};

/// The same, for a caller that knows the offset of its `self` without asking the slot.
struct known_position : position {
  std::uint64_t self;
};

/// An object or member that a rule reads.
struct spot {
  detail::scope* scope;
  const frame* in;
  std::uint64_t offset;

  const std::byte* address() const {
    return reinterpret_cast<const std::byte*>(reinterpret_cast<std::uintptr_t>(in->element) +
                                              offset);
  }
  spot operator+(measure distance) const;
};

/// Of an object with no slots, whose address is all that a rule needs.
inline spot spot_at(scope* in, const std::byte* address) {
  static constexpr frame nowhere{nullptr, nullptr};
  return {in, &nowhere, reinterpret_cast<std::uintptr_t>(address)};
}

/// How a rule reaches the objects that it names, on the host or in an arena. What it returns
/// lives until the rule has been evaluated.
class scope {
 public:
  explicit scope(detail::geometry geometry) : geometry_(geometry) {}

  detail::geometry geometry() const { return geometry_; }

  /// The slot that leads to an element's block.
  virtual position outer(const frame& element) = 0;
  virtual spot root(const frame& element) = 0;
  virtual spot context() = 0;

  /// The element at `index` behind the pointer or container at `member`. Checks the index.
  virtual spot follow(const spot& member, std::int64_t index) = 0;

  /// How many elements lie behind it.
  virtual std::uint64_t count(const spot& member) = 0;

  /// All that an `into` pointer may range over: its address, count and capacity.
  virtual rule_values whole(const spot& member) = 0;

  /// Where the raw pointer at `member` points. Its rule is not evaluated.
  virtual std::uintptr_t target(const spot& member) = 0;

  /// The described object that has this slot among its members.
  spot self(position member) { return {this, member.in, member.at->self[geometry_]}; }
  spot self(known_position member) { return {this, member.in, member.self}; }

  /// The described object that holds that one.
  spot parent(position member) {
    if (member.at->parent != slot::outside) return {this, member.in, member.at->parent[geometry_]};
    do {
      member = outer(*member.in);
    } while (member.at->self == slot::outside);
    return self(member);
  }

 protected:
  spot root_without_records(const frame& element) {
    const frame* top = &element;
    while (top->outer != nullptr) top = top->outer;
    return {this, top, 0};
  }

  scope(const scope&) = default;
  scope& operator=(const scope&) = default;
  ~scope() = default;

 private:
  detail::geometry geometry_;
};

inline spot spot::operator+(measure distance) const {
  // Unlike an index, this leaves a rule's loop, and unlike a branch it is quick to compile.
  return {scope, in, offset + distance[0] + (distance[1] - distance[0]) * scope->geometry()};
}

}  // namespace ferry::detail
