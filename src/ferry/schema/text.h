#pragma once

#include <ferry/format/config.h>
#include <ferry/schema/offset.h>
#include <ferry/schema/vector.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace ferry {

/// A FlatBuffers string in place. It may hold zero bytes, and one more follows its last.
class wire_string : public wire_vector<char> {
 public:
  FERRY_HD const char* c_str() const { return data(); }

  /// Host only.
  std::string_view string_view() const { return {data(), size()}; }
  std::string str() const { return {data(), size()}; }
};

/// Borrowed text to look up or to compare, in a kernel too: `*name == "orc"`.
class wire_text {
 public:
  FERRY_HD wire_text(const char* text, std::size_t size) : text_(text), size_(size) {}

  // NOLINTBEGIN(*-explicit-*): a parameter type, as std::string_view is.
  FERRY_HD wire_text(const char* text) : text_(text), size_(0) {
    while (text[size_] != '\0') ++size_;
  }
  FERRY_HD wire_text(const wire_string& text) : wire_text(text.data(), text.size()) {}
  wire_text(std::string_view text) : wire_text(text.data(), text.size()) {}
  wire_text(const std::string& text) : wire_text(text.data(), text.size()) {}
  // NOLINTEND(*-explicit-*)

  /// Orders by unsigned bytes, as FlatBuffers sorts string keys.
  FERRY_HD int compare(wire_text other) const {
    for (std::size_t i = 0; i < size_ && i < other.size_; ++i) {
      const int order = detail::compare_keys(static_cast<unsigned char>(text_[i]),
                                             static_cast<unsigned char>(other.text_[i]));
      if (order != 0) return order;
    }
    return detail::compare_keys(size_, other.size_);
  }

 private:
  const char* text_;
  std::size_t size_;
};

FERRY_HD inline bool operator==(const wire_string& a, wire_text b) { return b.compare(a) == 0; }
FERRY_HD inline bool operator==(const wire_string& a, const wire_string& b) {
  return a == wire_text(b);
}

namespace detail {

/// A string field's default value, laid out as on the wire.
template <std::size_t Size>
struct wire_string_literal {
  std::uint32_t size;
  char text[Size + 1];

  FERRY_HD const wire_string* get() const { return wire_at<const wire_string>(this, 0); }
};

/// Whether the buffer's four identifier bytes, which follow the root offset, are `identifier`.
FERRY_HD inline bool has_identifier(const void* buffer, const char* identifier) {
  return wire_text(wire_at<const char>(buffer, 4), 4).compare({identifier, 4}) == 0;
}

}  // namespace detail
}  // namespace ferry
