#pragma once

#include <flatbuffers/idl.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace ferry::tool {

/// One `.fbs` file, parsed by FlatBuffers together with everything that it includes.
class schema_file {
 public:
  /// Throws `ferry::error` with the file, line and cause of a fault in the schema.
  schema_file(const std::filesystem::path& path, const std::vector<std::string>& include_dirs);

  const std::filesystem::path& path() const { return path_; }
  const flatbuffers::Parser& parser() const { return *parser_; }
  flatbuffers::Parser& parser() { return *parser_; }

  /// The files that this one includes directly, itself excepted.
  std::vector<std::filesystem::path> includes() const;

  /// This file's own definitions. Each struct comes after the structs that it holds.
  std::vector<const flatbuffers::EnumDef*> enums() const;
  std::vector<const flatbuffers::StructDef*> structs() const;
  std::vector<const flatbuffers::StructDef*> tables() const;

 private:
  std::filesystem::path path_;
  std::unique_ptr<flatbuffers::Parser> parser_;
};

/// The fields that have accessors: all but the deprecated ones.
std::vector<const flatbuffers::FieldDef*> live_fields(const flatbuffers::StructDef& owner);

/// A union's members, without `NONE`.
std::vector<const flatbuffers::EnumVal*> union_members(const flatbuffers::EnumDef& owner);

/// "file:line: Owner.member", to begin a message about a fault that the parser does not see.
std::string locate(const flatbuffers::Definition& owner, const std::string& member);

}  // namespace ferry::tool
