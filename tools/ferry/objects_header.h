#pragma once

#include <string>

#include "tools/ferry/schema_file.h"

namespace ferry::tool {

/// The text of `SCHEMA_ferry_objects.h`: Ferry's descriptions of flatc's object-API types. Throws
/// `ferry::error` for a `ferry_` attribute that is unknown or does not suit its field.
std::string objects_header(const schema_file& schema);

}  // namespace ferry::tool
