#pragma once

#include <ferry/file/mapping.h>
#include <ferry/format/error.h>
#include <ferry/host/open.h>

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <type_traits>

namespace ferry {
namespace detail {

/// Checks that the bytes of a file are whole and hold this type, and returns the arena
/// among them, not yet verified.
std::span<std::byte> arena_in(std::span<std::byte> file, const root_type& type);

/// All of `ferry::load` but the mapping.
template <class T, class Context = none>
arena_view<T, std::byte> open_file(std::span<std::byte> file, const std::string& name,
                                   const open_options& options) {
  const root_type& type = root_type_of<T, context_or_void<Context>>();
  try {
    return ferry::open<T, Context>(arena_in(file, type), options);
  } catch (const error& cause) {
    throw error(name + ": " + cause.what());
  }
}

}  // namespace detail

/// An `arena_view` that owns its bytes, which are a mapped file. Move-only. Changes to them stay in
/// this process. Pointers into it are valid while it, or one that it was moved to, lives.
template <class T>
class loaded_arena : detail::mapping, public arena_view<T, std::byte> {
  using view = arena_view<T, std::byte>;

 public:
  template <class Context>
  loaded_arena(const std::filesystem::path& path, std::type_identity<Context>,
               const open_options& options)
      : mapping(path),
        view(detail::open_file<T, Context>(mapping::bytes(), path.string(), options)) {}

  flat<T>* root() & { return view::root(); }
  const flat<T>* root() const& { return view::root(); }
  void root() && = delete;

  /// The arena, without the rest of the file: what `ferry::open` takes.
  std::span<std::byte> bytes() & { return view::bytes(); }
  std::span<const std::byte> bytes() const& { return view::bytes(); }
  void bytes() && = delete;
};

/// Maps a file that `ferry::save` wrote, checks its checksum, and verifies it as `ferry::open`
/// does. Throws ferry::error, which names the first difference if the file holds another type.
template <class T, class Context = none>
loaded_arena<T> load(const std::filesystem::path& path, const open_options& options = {}) {
  return {path, std::type_identity<Context>{}, options};
}

}  // namespace ferry
