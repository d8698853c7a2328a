#pragma once

#include <ferry/format/error.h>

#include <string>

namespace batch_test {

/// The message of the ferry::error that `action` throws.
template <class Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const ferry::error& failure) {
    return failure.what();
  }
  return "no error";
}

}  // namespace batch_test
