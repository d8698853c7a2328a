#pragma once

#include <ferry/format/error.h>

#include <new>

namespace ferry::detail {

/// Calls `work`, and reports a failed host allocation as a ferry::error about `what`.
template <class Work>
decltype(auto) reporting_exhaustion(const char* what, Work work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    throw error(what, "out of host memory",
                "check the counts, free memory, or send less at a time");
  }
}

}  // namespace ferry::detail
