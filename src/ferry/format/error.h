#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace ferry {

/// Every failure that Ferry reports. `what()` reads "path: cause; remedy", as in
/// "Cloud.points[7].xyz: null with a count of 3; allocate it, or add .or_null() to its rule".
class error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;

  error(const std::string& path, const std::string& cause, const std::string& remedy)
      : std::runtime_error(path + ": " + cause + "; " + remedy) {}
};

/// Kernels appended past a capacity, or asked more of the spare region than it has.
class overflow : public error {
 public:
  overflow(const error& report, std::uint64_t needed) : error(report), needed_(needed) {}

  /// The elements, or the bytes of spare region, that would have been enough.
  std::uint64_t needed() const { return needed_; }

 private:
  std::uint64_t needed_;
};

}  // namespace ferry
