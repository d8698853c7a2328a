#pragma once

#include <ferry/host/context.h>
#include <ferry/layout/flat.h>
#include <ferry/pack/roots.h>
#include <ferry/unpack/read_back.h>
#include <ferry/verify/glance.h>
#include <ferry/verify/verify.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <span>
#include <type_traits>

namespace ferry {
namespace detail {

struct verified_arena {
  std::uint64_t size;
  std::uint64_t root;
};

template <class T, class Context>
verified_arena verify_as(std::span<const std::byte> bytes, const root_type& type,
                         const open_options& options) {
  const headed_arena arena = check_header(bytes, type, options);
  if (!is_sound_at_a_glance<T, Context>(arena)) {
    verify_blocks(arena.bytes, type, options);
  } else if (!std::is_void_v<Context> || arena.spare != 0) {
    check_context_and_spare(arena.bytes, type, arena.spare);
  }
  return {arena.bytes.size(), arena.root};
}

}  // namespace detail

/// Verified bytes that hold a `T`. It borrows them, and is cheap to copy. `Byte` is `std::byte` if
/// they may be changed, and `const std::byte` if not.
template <class T, class Byte = const std::byte>
class arena_view {
 public:
  /// Call `ferry::open` instead.
  arena_view(std::span<Byte> bytes, detail::verified_arena found, const detail::root_type& type,
             const open_options& options)
      : bytes_(bytes.first(found.size)), root_(found.root), type_(&type), options_(options) {}

  auto* root() const {
    return reinterpret_cast<detail::with_const_of<Byte, flat<T>>*>(bytes_.data() + root_);
  }

  /// The arena, without any bytes that followed it.
  std::span<Byte> bytes() const { return bytes_; }

  /// Writes every member to `object`, and makes what its containers and smart pointers own. Its raw
  /// pointers must lead to enough memory. After an error, `object` is as it was.
  void unpack(T& object) const {
    detail::check_needs_no_context(*type_);
    detail::read_whole(bytes_, detail::root_at(*type_, object), options_);
  }

  /// The form for types whose pointers have rules that read a context. `context` describes
  /// `object`, and must equal the arena's.
  template <class Context>
  void unpack(T& object, const Context& context) const {
    detail::check_same_context(context_bytes<Context>(), *type_, &context);
    detail::read_whole(bytes_, detail::root_at(*type_, object), options_);
  }

  /// The context that the arena was packed with.
  template <class Context>
  Context context() const {
    std::array<std::byte, sizeof(Context)> value;
    std::memcpy(value.data(), context_bytes<Context>().data(), value.size());
    return std::bit_cast<Context>(value);
  }

  /// For the transfers.
  const detail::root_type& type() const { return *type_; }

 private:
  template <class Context>
  std::span<const std::byte> context_bytes() const {
    return detail::context_in(bytes_, *type_, &detail::type_identity_tag<Context>);
  }

  std::span<Byte> bytes_;
  std::size_t root_;
  const detail::root_type* type_;
  open_options options_;
};

/// Verifies bytes from elsewhere. Once it returns, all that T's description promises can be read
/// without leaving them. `Context` is the type of the context that the arena was packed with.
template <class T, class Context = none, class Bytes>
  requires std::is_convertible_v<Bytes, std::span<const std::byte>>
FERRY_INLINE auto open(Bytes&& bytes, const open_options& options = {}) {
  static_assert(std::is_lvalue_reference_v<Bytes> || std::is_trivially_destructible_v<Bytes>,
                "ferry: open borrows its bytes; keep them in a variable");
  using byte = std::conditional_t<std::is_convertible_v<Bytes, std::span<std::byte>>, std::byte,
                                  const std::byte>;
  using context = detail::context_or_void<Context>;
  const std::span<byte> all = bytes;
  const detail::root_type& type = detail::root_type_of<T, context>();
  return arena_view<T, byte>(all, detail::verify_as<T, context>(all, type, options), type, options);
}

}  // namespace ferry
