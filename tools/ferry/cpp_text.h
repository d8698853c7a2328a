#pragma once

#include <flatbuffers/idl.h>

#include <sstream>
#include <string>
#include <string_view>
#include <vector>

// How a schema's names, types, values and comments are spelled in C++.

namespace ferry::tool {

/// Its arguments, streamed one after another.
template <class... Parts>
std::string cat(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// A name as flatc spells it, with an underscore after a keyword.
std::string flatc_name(const std::string& name);

/// A name in wire accessors: flatc's, but escaping more names, with which flatc's code would not
/// compile.
std::string wire_name(const std::string& name);

/// The same for a type, which also must not hide a namespace that generated code names.
std::string wire_name(const flatbuffers::Definition& type);

/// "A::B" for a definition in the namespace A.B. It is empty for the global namespace.
std::string flatc_namespace(const flatbuffers::Definition& def);

/// "A::B::wire" for a definition in the namespace A.B.
std::string wire_namespace(const flatbuffers::Definition& def);

/// The fixed-width C++ type of a scalar.
std::string scalar_type(flatbuffers::BaseType type);

/// The C++ value of a scalar that the parser holds as `constant`.
std::string scalar_literal(flatbuffers::BaseType type, const std::string& constant);

/// Any bytes, as a string literal in ASCII.
std::string string_literal(std::string_view bytes);

/// Any bytes, as text that stays within a `//` comment and draws no warning.
std::string comment_text(const std::string& bytes);

}  // namespace ferry::tool
