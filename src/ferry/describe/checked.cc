#include <ferry/describe/checked.h>

#include <stdexcept>
#include <string>

namespace ferry::detail {

void throw_overflow() { throw std::range_error("its rule overflows 64 bits or divides by zero"); }

void throw_out_of_range(std::int64_t index, std::uint64_t size) {
  throw std::range_error("its rule reads element " + std::to_string(index) + " of " +
                         std::to_string(size));
}

}  // namespace ferry::detail
