#pragma once

namespace ferry::detail {

/// An NVTX range in the domain "ferry", which lasts until the end of the scope.
class trace {
 public:
  explicit trace(const char* name) noexcept;
  trace(const trace&) = delete;
  trace& operator=(const trace&) = delete;
  ~trace();
};

}  // namespace ferry::detail
