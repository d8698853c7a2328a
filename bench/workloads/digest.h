#pragma once

#include <cstdint>
#include <type_traits>

// Every workload is a class with these members:
//
//   root           the object to send
//   bytes          the size of its hand-written layout
//   digest(root)   a checksum of the object, or of Ferry's flat form of it
//   expected       the digest of the object as it was made
//   scramble()     changes every value that a read-back must restore
namespace bench {

/// A checksum that depends on each value and its position, and runs at the speed of memory.
class checksum {
 public:
  void add(std::uint64_t value) {
    weight_ += 0x3C6EF372FE94F82A;  // Stays odd, so that no change of one value cancels out.
    sum_ += (value + 1) * weight_;
  }

  /// Adds a count and that many values.
  template <class T>
  void add(const T* values, std::size_t count) {
    add(count);
    checksum local = *this;  // Kept in registers even if T may alias.
    for (std::size_t i = 0; i < count; ++i) local.add(std::make_unsigned_t<T>(values[i]));
    *this = local;
  }

  std::uint64_t value() const { return sum_; }

 private:
  std::uint64_t sum_ = 0;
  std::uint64_t weight_ = 1;
};

/// The address in a raw pointer, a smart pointer or a link.
inline constexpr auto address_in = []<class Pointer>(const Pointer& pointer) {
  if constexpr (std::is_pointer_v<Pointer>) {
    return pointer;
  } else {
    return pointer.get();
  }
};

}  // namespace bench
