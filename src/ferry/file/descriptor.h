#pragma once

#include <ferry/format/error.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <string>
#include <system_error>
#include <utility>

namespace ferry::detail {

/// Owns a file descriptor, unless that is negative.
class descriptor {
 public:
  explicit descriptor(int number = -1) : number_(number) {}
  descriptor(descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  descriptor& operator=(descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~descriptor() {
    if (*this) close(number_);
  }

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }

 private:
  int number_;
};

/// Reports the system call that has just failed, as "path: cannot `action`: reason; remedy".
[[noreturn]] inline void throw_errno(const std::filesystem::path& path, const char* action,
                                     const char* remedy) {
  const std::string reason = std::generic_category().message(errno);
  throw error(path.string(), std::string("cannot ") + action + ": " + reason, remedy);
}

}  // namespace ferry::detail
