#pragma once

#include <ferry/cuda/device_arena.h>
#include <ferry/cuda/memory.h>
#include <ferry/cuda/stream.h>
#include <ferry/host/arena.h>
#include <ferry/host/open.h>

#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

// After its object, an upload takes any of these, in any order: a stream, `ferry::options`,
// `ferry::memory` and `ferry::overlap`.

namespace ferry {

/// Sends a large arena in waves while it is being packed, and reads it back in waves. The arena
/// keeps no pinned copy, so a transfer needs only `pinned_bytes` of pinned memory.
struct overlap {
  std::size_t pinned_bytes = std::size_t{64} << 20;
};

namespace detail {

template <class... Extras>
struct context_among : std::type_identity<none> {};
template <class First, class... Rest>
struct context_among<First, Rest...> : context_among<Rest...> {};
template <class Context, class... Rest>
struct context_among<options<Context>, Rest...> : std::type_identity<Context> {};

template <class T>
inline constexpr bool is_options = false;
template <class Context>
inline constexpr bool is_options<options<Context>> = true;

template <class T>
concept device_extra = std::convertible_to<const T&, stream_view> || one_of<T, memory, overlap>;

template <class T>
concept upload_extra = device_extra<T> || is_options<T>;

/// The arguments that follow an upload's object.
struct upload_request {
  template <class... Extras>
  explicit upload_request(const Extras&... extras) {
    (take(extras), ...);
  }

  void take(order when) { to.when = when; }
  void take(stream_view stream) { to.when = order::on(stream); }
  void take(const memory& source) { to.memory = source; }
  void take(overlap waves) { to.wave_bytes = std::max<std::size_t>(waves.pinned_bytes / 2, 1); }
  template <class Context>
  void take(const options<Context>& given) {
    packing = settings_of(given);
  }

  settings packing;
  device_image::target to;
};

/// The result of `ferry::open` or `ferry::load`.
template <class T, class Byte>
void accept_view(const arena_view<T, Byte>&);

template <class T>
concept opened_arena = requires(const T& source) { accept_view(source); };

template <class T>
inline constexpr bool is_arena = false;
template <class T>
inline constexpr bool is_arena<arena<T>> = true;

template <class Mode, class T, class... Extras>
device_image pack_and_send(const T& object, const Extras&... extras) {
  upload_request request(extras...);
  request.packing.native = std::is_same_v<Mode, native_mode<T>>;
  const root start =
      Mode::at(Mode::template type<typename context_among<Extras...>::type>(), object);
  return {{&start, 1}, std::move(request.packing), request.to};
}

template <class Source, class... Extras>
auto send_flat(const Source& source, const Extras&... extras) {
  if constexpr (is_arena<Source> || opened_arena<Source>) {
    static_assert(!(is_options<Extras> || ...),
                  "ferry: an arena is already packed; drop the options");
    const device_image::target to = upload_request(extras...).to;
    if constexpr (is_arena<Source>) {
      return
          [&]<class T>(const arena<T>&) { return device_arena<T>({source.image(), to}); }(source);
    } else {
      return [&]<class T, class Byte>(const arena_view<T, Byte>& view) {
        return device_arena<T>({view.bytes(), view.type(), to});
      }(source);
    }
  } else {
    return device_arena<Source>(pack_and_send<flat_mode<Source>>(source, extras...));
  }
}

}  // namespace detail

/// Packs `source` and sends it to the current device in one copy. Returns a `device_arena`. An
/// `arena<T>`, or the result of `open` or `load`, goes as it is.
template <class Source, detail::upload_extra... Extras>
[[nodiscard]] auto upload(const Source& source, const Extras&... extras) {
  return detail::send_flat(source, extras...);
}

/// Lets the options be a braced list, as in `upload(cloud, {.threads = 4})`.
template <class T>
[[nodiscard]] device_arena<T> upload(const T& object, const options<>& options) {
  return detail::send_flat(object, options);
}

/// Packs `source`, and queues its copy on `stream`. The caller may change `source` at once.
template <class Source, detail::upload_extra... Extras>
[[nodiscard]] auto upload_async(const Source& source, stream_view stream, const Extras&... extras) {
  return detail::send_flat(source, extras..., detail::order::async(stream));
}

/// As `upload`, for types made of raw pointers. Kernels see the types themselves.
template <class T, detail::upload_extra... Extras>
[[nodiscard]] native_arena<T> upload_native(const T& object, const Extras&... extras) {
  return native_arena<T>(detail::pack_and_send<detail::native_mode<T>>(object, extras...));
}

template <class T>
[[nodiscard]] native_arena<T> upload_native(const T& object, const options<>& options) {
  return native_arena<T>(detail::pack_and_send<detail::native_mode<T>>(object, options));
}

template <class T, detail::upload_extra... Extras>
[[nodiscard]] native_arena<T> upload_native_async(const T& object, stream_view stream,
                                                  const Extras&... extras) {
  return native_arena<T>(detail::pack_and_send<detail::native_mode<T>>(
      object, extras..., detail::order::async(stream)));
}

/// An arena of a value-initialised `T`, to be built in place through `host()` and `host_spare()`,
/// and then sent with `send()`. Give it `options::spare`.
template <class T, detail::upload_extra... Extras>
[[nodiscard]] device_arena<T> build(const Extras&... extras) {
  return upload(T{}, extras...);
}

}  // namespace ferry
