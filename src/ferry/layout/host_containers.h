#pragma once

#include <ferry/describe/kind.h>
#include <ferry/layout/site.h>

#include <cstdint>
#include <cstring>
#include <iterator>
#include <memory>
#include <type_traits>
#include <utility>

// The host operations of sequences, optionals and variants.

namespace ferry::detail {

template <class T>
T& host_member(const void* member) {
  return *static_cast<T*>(const_cast<void*>(member));
}

/// Moves `from` over `to`. It needs no assignment, which a type with a const member lacks.
template <class T>
void move_over(T& to, T& from) {
  std::destroy_at(std::addressof(to));
  std::construct_at(std::addressof(to), std::move(from));
}

template <class C>
std::uint64_t size_of_container(C& c) {
  auto&& elements = container<C>::elements(c);
  return std::size(elements);
}

template <class C>
class growth_in_place final : public change {
 public:
  growth_in_place(C& c, std::uint64_t count) : container_(c), size_(size_of_container(c)) {
    container<C>::resize(c, count);
  }

  void undo() noexcept override { container<C>::resize(container_, size_); }

 private:
  C& container_;
  std::uint64_t size_;
};

template <class T>
concept movable_without_fail =
    std::is_nothrow_move_constructible_v<T> || std::is_nothrow_move_assignable_v<T>;

/// Keeps the old buffer, so that after an undo pointers to the elements are still good.
template <class C>
class growth_in_new_buffer final : public change {
 public:
  growth_in_new_buffer(C& c, std::uint64_t count) : container_(c), other_(c.get_allocator()) {
    if constexpr (!movable_without_fail<element_of<C>>) {
      other_.reserve(count);
      for (const auto& element : c) other_.push_back(element);
    }
    container<C>::resize(other_, count);
    exchange(c.size());
  }

  void undo() noexcept override { exchange(other_.size()); }

 private:
  void exchange(std::uint64_t count) {
    for (std::uint64_t i = 0; i != count; ++i) {
      if constexpr (std::is_nothrow_move_constructible_v<element_of<C>>) {
        move_over(other_[i], container_[i]);
      } else if constexpr (movable_without_fail<element_of<C>>) {
        other_[i] = std::move(container_[i]);
      }
    }
    container_.swap(other_);
  }

  C& container_;
  C other_;
};

template <class C>
concept reallocating =
    contiguous<C> &&
    (movable_without_fail<element_of<C>> || std::is_copy_constructible_v<element_of<C>>) &&
    requires(C& c) {
      C(c.get_allocator()).swap(c);
      c.capacity();
    };

template <class C>
contents get_sequence(const void* member) {
  C& c = host_member<C>(member);
  auto&& elements = container<C>::elements(c);
  contents result{.address = member, .count = std::size(elements), .room = std::size(elements)};
  if constexpr (contiguous<C>) result.address = std::data(elements);
  if constexpr (reallocating<C>) result.room = c.capacity();
  return result;
}

template <class C>
change_ptr prepare_sequence(void* member, std::uint64_t count, slab_cutter& memory) {
  if constexpr (reallocating<C>) {
    if (count > host_member<C>(member).capacity())
      return make_change<growth_in_new_buffer<C>, C>(member, count, memory);
  }
  return make_change<growth_in_place<C>, C>(member, count, memory);
}

/// Whether a container's elements are bits, which have no address.
template <class C>
concept bit_container = !std::is_lvalue_reference_v<decltype(*std::begin(
    std::declval<std::add_lvalue_reference_t<elements_of<C>>>()))>;

template <class C>
void gather_values(const void* member, void* out, unsigned) {
  auto* next = static_cast<std::byte*>(out);
  for (auto&& element : container<C>::elements(host_member<C>(member))) {
    const held<C>& value = element;  // A bit is not yet a bool.
    std::memcpy(next, std::addressof(value), sizeof(value));
    next += sizeof(value);
  }
}

template <class C>
void scatter_values(void* member, const void* values) {
  const auto* next = static_cast<const std::byte*>(values);
  for (auto&& value : container<C>::elements(host_member<C>(member))) {
    if constexpr (bit_container<C>) {
      value = *next != std::byte{0};
    } else {
      std::memcpy(std::addressof(value), next, sizeof(value));
    }
    next += sizeof(held<C>);
  }
}

template <class C, bool ByValue = false>
constexpr host_operations sequence_operations() {
  host_operations host{.get = get_sequence<C>};
  if constexpr (contiguous<C>) host.get_column = get_column<get_sequence<C>, true>;
  if constexpr (resizable<C>) {
    host.prepare = prepare_sequence<C>;
    host.resize = [](void* c, std::uint64_t count) {
      container<C>::resize(host_member<C>(c), count);
    };
  }
  if constexpr (bit_container<C> || ByValue) {
    host.gather = gather_values<C>;
    host.scatter = scatter_values<C>;
  } else if constexpr (!contiguous<C>) {
    host.gather = [](const void* c, void* out, unsigned) {
      auto* next = static_cast<const void**>(out);
      for (auto& element : container<C>::elements(host_member<C>(c))) *next++ = &element;
    };
  }
  return host;
}

/// Switches an optional or a variant to a fresh value, and keeps the old one.
template <class Choice, std::size_t Index>
class new_choice final : public change {
 public:
  new_choice(Choice& choice, [[maybe_unused]] std::uint64_t count)
      : choice_(choice), old_(std::move(choice)) {
    try {
      if constexpr (kind_is<Choice, kind::variant>) {
        choice_.template emplace<Index>();
      } else if (count == 0) {
        choice_.reset();
      } else {
        choice_.emplace();
      }
    } catch (...) {
      undo();
      throw;
    }
  }

  void undo() noexcept override { move_over(choice_, old_); }

 private:
  Choice& choice_;
  Choice old_;
};

template <class Choice>
contents get_choice(const void* member) {
  const auto& choice = *static_cast<const Choice*>(member);
  if constexpr (kind_is<Choice, kind::optional>) {
    return {.address = choice ? std::addressof(*choice) : nullptr, .count = choice.has_value()};
  } else {
    if (choice.valueless_by_exception()) return {.choice = choice.index()};
    const auto address = [](const auto& value) -> const void* { return std::addressof(value); };
    return {.address = std::visit(address, choice), .count = 1, .choice = choice.index()};
  }
}

template <class Choice>
void get_choices(const strided& elements, std::uint64_t offset, const std::byte** addresses,
                 std::uint64_t* tags) {
  elements.each([&](const frame& next) FERRY_INLINE_LAMBDA {
    const contents found = get_choice<Choice>(next.element + offset);
    *addresses++ = static_cast<const std::byte*>(found.address);
    *tags++ = kind_is<Choice, kind::optional> ? found.count : found.choice;
  });
}

template <class Choice, class Value, std::size_t Index>
constexpr host_operations choice_operations() {
  host_operations host{.get = get_choice<Choice>, .get_column = get_choices<Choice>};
  if constexpr (std::is_move_constructible_v<Choice> && std::is_default_constructible_v<Value>) {
    host.prepare = make_change<new_choice<Choice, Index>, Choice>;
  }
  return host;
}

}  // namespace ferry::detail
