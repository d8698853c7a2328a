#pragma once

#include <cstddef>
#include <cstdint>

namespace ferry {

/// The context of an arena whose rules read none.
struct none {};

/// Options for `pack` and `upload`, as in `ferry::options{.context = Limits{64}, .threads = 4}`.
template <class Context = none>
struct options {
  /// A plain struct that rules read as `context`. The arena keeps a copy.
  Context context = {};

  /// The most threads to use. Zero means as many as the process may have. Small inputs use one.
  unsigned threads = 0;

  /// Bytes to set aside for kernels to allocate from. See `ferry::spare`.
  std::size_t spare = 0;
};

/// What an arena holds, and what its transfers have moved.
struct statistics {
  std::uint64_t blocks = 0;    ///< Arrays and objects: what a deep copy would allocate one by one.
  std::uint64_t bytes = 0;     ///< The arena's size.
  std::uint64_t bytes_up = 0;  ///< What an upload copies.
  std::uint64_t bytes_down = 0;  ///< What a download copies.
  std::uint64_t copies = 0;      ///< Copies between host and device so far.
};

}  // namespace ferry
