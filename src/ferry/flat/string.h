#pragma once

#include <ferry/flat/link.h>
#include <ferry/flat/sequence.h>

#include <cstddef>
#include <string_view>
#include <type_traits>

namespace ferry {

/// A `std::basic_string` in an arena or, with a const `Char`, a `std::basic_string_view`.
/// It compares, as they do, with another of its kind and with zero-terminated text.
template <class Char>
class flat_string {
 public:
  using value_type = std::remove_const_t<Char>;

  FERRY_HD std::size_t size() const { return size_.bits >> 2; }
  FERRY_HD bool empty() const { return size() == 0; }
  FERRY_HD Char* data() { return data_.operator->(); }
  FERRY_HD const Char* data() const { return data_.operator->(); }
  FERRY_HD Char* begin() { return data(); }
  FERRY_HD const Char* begin() const { return data(); }
  FERRY_HD Char* end() { return data() + size(); }
  FERRY_HD const Char* end() const { return data() + size(); }
  FERRY_HD Char& operator[](std::size_t i) { return data()[detail::in_range(i, size())]; }
  FERRY_HD const Char& operator[](std::size_t i) const {
    return data()[detail::in_range(i, size())];
  }

  /// A string has a terminator. A view need not.
  FERRY_HD const Char* c_str() const
    requires(!std::is_const_v<Char>)
  {
    return size() == 0 && !data_ ? reinterpret_cast<const Char*>(&size_) : data();
  }

  /// Takes `count` characters of the same arena. A string needs a zero after them.
  FERRY_HD void assign(Char* text, std::size_t count) {
    data_ = text;
    size_ = detail::size_word::fixed(count);
  }

  /// For host code.
  operator std::basic_string_view<value_type>() const { return {data(), size()}; }

  /// Negative, zero or positive, as this sorts before, with or after the other text.
  FERRY_HD int compare(const value_type* text, std::size_t count) const {
    using unit = std::conditional_t<std::is_same_v<value_type, char>, unsigned char, value_type>;
    return detail::compare_elements(reinterpret_cast<const unit*>(data()), size(),
                                    reinterpret_cast<const unit*>(text), count);
  }
  FERRY_HD int compare(const value_type* text) const {
    std::size_t count = 0;
    while (text[count] != 0) ++count;
    return compare(text, count);
  }
  template <class Other>
  FERRY_HD int compare(const flat_string<Other>& other) const {
    return compare(other.data(), other.size());
  }

  template <class Other>
  FERRY_HD bool operator==(const flat_string<Other>& other) const {
    return size() == other.size() && compare(other) == 0;
  }
  template <class Other>
  FERRY_HD bool operator<(const flat_string<Other>& other) const {
    return compare(other) < 0;
  }
  template <class Other>
  FERRY_HD bool operator>(const flat_string<Other>& other) const {
    return compare(other) > 0;
  }
  FERRY_HD bool operator==(const value_type* text) const { return compare(text) == 0; }
  FERRY_HD bool operator<(const value_type* text) const { return compare(text) < 0; }
  FERRY_HD friend bool operator<(const value_type* text, const flat_string& string) {
    return string.compare(text) > 0;
  }

  // For host code, with standard strings and views.
  using view = std::basic_string_view<value_type>;
  bool operator==(view text) const { return view(*this) == text; }
  bool operator<(view text) const { return view(*this) < text; }
  template <class Text>
    requires requires(const Text& text) { text.substr(); }
  friend bool operator<(const Text& text, const flat_string& string) {
    return view(text) < view(string);
  }

  FERRY_HD friend void swap(flat_string& a, flat_string& b) noexcept {
    detail::swap_by_assignment(a, b);
  }

 private:
  link<Char> data_;
  detail::size_word size_;
};

}  // namespace ferry
