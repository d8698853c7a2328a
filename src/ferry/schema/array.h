#pragma once

#include <ferry/format/config.h>
#include <ferry/schema/sequence.h>

#include <cstddef>
#include <cstdint>

namespace ferry {

/// A struct's fixed-length array field, `[Element:Length]`. It is a value, and starts as zeros.
template <class Element, std::uint16_t Length>
class wire_array : public detail::wire_sequence<wire_array<Element, Length>, Element> {
 public:
  wire_array() = default;

  /// From a list in braces. Elements that the list lacks are zero.
  FERRY_HD wire_array(const Element (&elements)[Length]) {  // NOLINT(*-explicit-*)
    for (std::size_t i = 0; i < Length; ++i) elements_[i] = elements[i];
  }

  FERRY_HD static constexpr std::uint16_t size() { return Length; }
  FERRY_HD const Element* data() const { return elements_; }
  FERRY_HD Element* data() { return elements_; }

 private:
  Element elements_[Length]{};
};

}  // namespace ferry
