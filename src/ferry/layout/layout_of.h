#pragma once

#include <ferry/layout/reflect.h>
#include <ferry/layout/reflect_slots.h>
#include <ferry/layout/reflect_structs.h>
#include <ferry/layout/root_type.h>

#include <type_traits>
#include <utility>

namespace ferry::detail {

template <class... Types>
constexpr auto indexes_of(type_list<Types...>) {
  return std::index_sequence_for<Types...>{};
}

template <class T, class Source, class Environment>
const layout& reflect() {
  using rule = typename Source::rule;
  using flat = flat_with<T, rule>;
  if constexpr (rule::kind == shape::skip) {
    return layout_builder(outline_of<T, flat>(), form::skipped, "skipped").finish();
  } else if constexpr (rule::kind == shape::opaque) {
    return layout_builder(outline_of<T, flat>(), form::opaque, "opaque").all_bytes().finish();
  } else if constexpr (rule::kind == shape::when) {
    return reflect_when<T, flat, Source, Environment>();
  } else if constexpr (kind_is<T, kind::scalar>) {
    return reflect_scalar<T>();
  } else if constexpr (kind_is<T, kind::bytes, kind::complex, kind::stood_in, kind::unknown>) {
    return reflect_bytes<T, flat>();
  } else if constexpr (kind_is<T, kind::aggregate>) {
    return reflect_aggregate<T>();
  } else if constexpr (kind_is<T, kind::described>) {
    return reflect_described<T, Environment>(bases_of<T>{}, entries_of<T>{},
                                             indexes_of(entries_of<T>{}));
  } else if constexpr (kind_is<T, kind::c_array, kind::std_array>) {
    return reflect_array<T, flat, Source, Environment>();
  } else if constexpr (kind_is<T, kind::pair, kind::tuple>) {
    return reflect_tuple<T, flat, source_below<T, Source, step::same_place>, Environment, false>(
        held<T>{}, indexes_of(held<T>{}));
  } else if constexpr (kind_is<T, kind::optional>) {
    return reflect_choice<T, flat, Source, Environment>(type_list<held<T>>{},
                                                        std::index_sequence<0>{});
  } else if constexpr (kind_is<T, kind::variant>) {
    return reflect_choice<T, flat, Source, Environment>(held<T>{}, indexes_of(held<T>{}));
  } else if constexpr (pointer_like<T>) {
    return reflect_pointer<T, flat, Source, Environment>();
  } else if constexpr (kind_is<T, kind::span, kind::string_view>) {
    return reflect_span<T, flat, Source, Environment>();
  } else if constexpr (kind_is<T, kind::map>) {
    return reflect_map<T, flat, Source, Environment>();
  } else {
    return reflect_sequence<T, flat, Source, Environment>();
  }
}

/// Built on first use, by one thread.
template <class T, class Source, class Environment>
const layout& layout_of() {
  static const layout& result = reflect<T, Source, Environment>();
  return result;
}

/// The type of an arena whose root is a `T`, and whose context is a `Context` unless that is void.
/// `Root` is what rules know as `root`.
template <class T, class Context, class Root = T>
FERRY_INLINE const root_type& root_type_of() {
#ifdef __CUDA_ARCH__
  __builtin_unreachable();  // Spares the device pass from instantiating what only the host runs.
#else
  constexpr layout_finder context = [] {
    if constexpr (std::is_void_v<Context>) {
      return layout_finder{};
    } else {
      static_assert(holds_no_pointer<Context>(), "ferry: a context must be a plain struct");
      return find_layout<Context, no_source, no_environment>();
    }
  }();
  static const root_type& result =
      root_type::make(find_layout<T, no_source, environment<void, Root, Context>>(), context);
  return result;
#endif
}

}  // namespace ferry::detail
