#pragma once

#include <flatbuffers/idl.h>

#include <set>
#include <string>
#include <vector>

#include "tools/ferry/cpp_text.h"
#include "tools/ferry/schema_file.h"

namespace ferry::tool {

/// The names of the headers that Ferry and flatc make of a schema.
inline constexpr const char* wire_suffix = "_ferry.h";
inline constexpr const char* objects_suffix = "_ferry_objects.h";
inline constexpr const char* flatc_suffix = "_generated.h";
std::string header_name(const std::filesystem::path& schema, const char* suffix);

/// Builds the text of a generated header, line by line.
class header_writer {
 public:
  /// Begins the header with its banner and `#pragma once`.
  explicit header_writer(const schema_file& schema);

  template <class... Parts>
  void line(const Parts&... parts) {
    (text_ << ... << parts) << '\n';
  }

  /// A member function, or a free one if `indent` is empty. It takes one line where that fits.
  void function(const std::string& signature, const std::vector<std::string>& statements,
                const std::string& indent = "  ");

  /// A schema's documentation comment.
  void comment(const std::vector<std::string>& lines, const std::string& indent = "");

  /// Includes the header that each of the schema's own includes gives.
  void include_each(const schema_file& schema, const char* suffix);

  /// Moves to a namespace, such as "A::B". The global one is "".
  void enter(const std::string& name_space);

  /// How the current namespace spells the wire type of `def`.
  std::string type_name(const flatbuffers::Definition& def) const;

  /// How it spells any type: a scalar, enum, struct, table, string, vector, array or union value.
  std::string type_name(const flatbuffers::Type& type) const;

  /// Reserves `name` in the C++ scope `scope` for `owner`'s `member`, and returns it. Throws if
  /// something else in the schema already has that name.
  std::string claim(const std::string& scope, const std::string& name,
                    const flatbuffers::Definition& owner, const std::string& member);

  std::string finish();

 private:
  std::string element_name(const flatbuffers::Type& element) const;

  std::ostringstream text_;
  std::string namespace_;
  std::set<std::string> claimed_;
};

}  // namespace ferry::tool
