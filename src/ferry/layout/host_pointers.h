#pragma once

#include <ferry/describe/kind.h>
#include <ferry/layout/site.h>

#include <cstdint>
#include <memory>
#include <type_traits>
#include <typeinfo>

// The host operations of pointers, spans and views. `Target` is the target's own type, which is a
// derived one if the pointer is to a polymorphic base.

namespace ferry::detail {

contents get_raw_pointer(const void* member);
void set_raw_pointer(void* member, void* target, std::uint64_t count,
                     const std::shared_ptr<void>& owner);

template <class Base, class... Derived>
contents identify(const Base* object, type_list<Derived...>) {
  if (object == nullptr) return {};
  const std::type_info& type = typeid(*object);
  contents result{.address = dynamic_cast<const void*>(object), .count = 1};
  if (!((type == typeid(Derived) || (++result.choice, false)) || ...)) result.unlisted = &type;
  return result;
}

template <class Pointer>
contents get_pointer(const void* member) {
  const auto& pointer = *static_cast<const Pointer*>(member);
  const held<Pointer>* target = nullptr;
  if constexpr (kind_is<Pointer, kind::raw_pointer>) {
    target = pointer;
  } else if constexpr (kind_is<Pointer, kind::weak_pointer>) {
    target = pointer.lock().get();
  } else {
    target = pointer.get();
  }
  if constexpr (has_derived_list<std::remove_cv_t<held<Pointer>>>) {
    return identify(target, derived_list<std::remove_cv_t<held<Pointer>>>{});
  } else {
    return {.address = const_cast<const void*>(static_cast<const volatile void*>(target))};
  }
}

/// What a smart pointer is declared to point at, which may be `T[]`.
template <class Pointer>
struct pointee : std::type_identity<void> {};
template <template <class...> class Pointer, class T, class... Rest>
struct pointee<Pointer<T, Rest...>> : std::type_identity<T> {};

template <class Pointer>
inline constexpr bool to_array = std::is_array_v<typename pointee<Pointer>::type>;

template <class Pointer, class Target>
void set_pointer(void* member, void* address, std::uint64_t,
                 [[maybe_unused]] const std::shared_ptr<void>& owner) {
  auto& pointer = *static_cast<Pointer*>(member);
  // NOLINTNEXTLINE(modernize-use-auto): this converts a derived type to its base.
  held<Pointer>* const target = static_cast<Target*>(address);
  if constexpr (kind_is<Pointer, kind::raw_pointer>) {
    pointer = target;
  } else if constexpr (kind_is<Pointer, kind::unique_pointer>) {
    [[maybe_unused]] const auto* const released = pointer.release();
    pointer.reset(target);
  } else {
    pointer = std::shared_ptr<typename pointee<Pointer>::type>(owner, target);
  }
}

/// Whether read-back may move a unique_ptr's target to another one, which a deleter with state
/// would not survive.
template <class Pointer>
concept transferable = std::is_empty_v<typename Pointer::deleter_type> &&
                       std::is_default_constructible_v<typename Pointer::deleter_type>;

template <class Pointer, class Target>
constexpr void add_unique_operations([[maybe_unused]] host_operations& host) {
  if constexpr (transferable<Pointer>) {
    host.destroy = [](void* target) { const Pointer last_owner(static_cast<Target*>(target)); };
    if constexpr (std::is_default_constructible_v<Target> &&
                  std::is_same_v<Pointer, std::unique_ptr<typename pointee<Pointer>::type>>) {
      host.make = []([[maybe_unused]] std::uint64_t count) -> void* {
        if constexpr (to_array<Pointer>) {
          return new Target[count]();
        } else {
          return new Target();
        }
      };
    }
  }
}

template <class Pointer, class Target>
constexpr void add_shared_operations(host_operations& host) {
  host.share = [](const void* member) {
    const auto& pointer = *static_cast<const Pointer*>(member);
    if constexpr (kind_is<Pointer, kind::weak_pointer>) {
      return std::shared_ptr<void>(pointer.lock(), nullptr);
    } else {
      return std::shared_ptr<void>(pointer, nullptr);
    }
  };
  if constexpr (std::is_default_constructible_v<Target>) {
    host.make_shared = []([[maybe_unused]] std::uint64_t count) -> std::shared_ptr<void> {
      if constexpr (to_array<Pointer>) {
        return std::shared_ptr<Target[]>(new Target[count]());
      } else {
        return std::make_shared<Target>();
      }
    };
  }
}

/// Raw pointers share their operations, which saves compiling them for each type.
template <class Pointer, class Target>
  requires(kind_is<Pointer, kind::raw_pointer> &&
           !has_derived_list<std::remove_cv_t<held<Pointer>>>)
constexpr host_operations pointer_operations() {
  return {.get = get_raw_pointer, .set = set_raw_pointer};
}

template <class Pointer, class Target>
constexpr host_operations pointer_operations() {
  host_operations host{.get = get_pointer<Pointer>, .set = set_pointer<Pointer, Target>};
  if constexpr (!kind_is<Pointer, kind::raw_pointer>)
    host.get_column = get_column<get_pointer<Pointer>, false>;
  if constexpr (kind_is<Pointer, kind::unique_pointer>) {
    add_unique_operations<Pointer, Target>(host);
  } else if constexpr (kind_is<Pointer, kind::shared_pointer, kind::weak_pointer>) {
    add_shared_operations<Pointer, Target>(host);
  }
  return host;
}

template <class Span>
contents get_span(const void* member) {
  const auto& span = *static_cast<const Span*>(member);
  return {.address = span.data(), .count = span.size()};
}

template <class Span>
constexpr host_operations span_operations() {
  return {.get = get_span<Span>,
          .get_column = get_column<get_span<Span>, true>,
          .set = [](void* member, void* target, std::uint64_t count, const std::shared_ptr<void>&) {
            *static_cast<Span*>(member) = Span(static_cast<held<Span>*>(target), count);
          }};
}

}  // namespace ferry::detail
