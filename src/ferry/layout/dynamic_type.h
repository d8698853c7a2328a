#pragma once

#include <string>
#include <typeinfo>

namespace ferry::detail {

/// A type's name as its source spells it.
std::string name_of(const std::type_info& type);

/// Throws if a root, whose `declared` type is polymorphic, is part of a larger object.
void check_not_sliced(const std::type_info& declared, const std::type_info& actual);

}  // namespace ferry::detail
