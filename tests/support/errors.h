#pragma once

#include <ferry/format/error.h>
#include <gtest/gtest.h>

#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>

namespace ferry::test {

/// Whether `work` throws a ferry::error whose message has all of `texts`.
inline ::testing::AssertionResult fails_with(const std::function<void()>& work,
                                             std::initializer_list<std::string_view> texts) {
  try {
    work();
  } catch (const error& fault) {
    for (const std::string_view text : texts) {
      auto found = ::testing::IsSubstring("the text", "the error", std::string(text), fault.what());
      if (!found) return found;
    }
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure() << "no error";
}

}  // namespace ferry::test

/// Expects `expression` to throw a ferry::error whose message has each of the texts that follow.
#define EXPECT_FERRY_ERROR(expression, ...) \
  EXPECT_TRUE(::ferry::test::fails_with([&] { static_cast<void>(expression); }, {__VA_ARGS__}))
