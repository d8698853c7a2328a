#include <cxxabi.h>
#include <ferry/format/error.h>
#include <ferry/layout/dynamic_type.h>

#include <cstdlib>
#include <memory>

namespace ferry::detail {

std::string name_of(const std::type_info& type) {
  const std::unique_ptr<char, decltype(&std::free)> name(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : type.name();
}

void check_not_sliced(const std::type_info& declared, const std::type_info& actual) {
  if (declared == actual) return;
  throw error(name_of(declared), "the object is a " + name_of(actual) + ", and this would slice it",
              "pass it as that type, or pass the smart pointer that owns it");
}

}  // namespace ferry::detail
