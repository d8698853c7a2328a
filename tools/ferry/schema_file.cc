#include "tools/ferry/schema_file.h"

#include <ferry/format/error.h>
#include <flatbuffers/util.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>

namespace ferry::tool {
namespace {

namespace fb = flatbuffers;

/// Reads every schema for the parser, which would reject a doc comment after a byte-order mark,
/// and would take a zero byte for the end of the file.
bool load_schema(const char* path, bool /*binary*/, std::string* text) {
  std::ifstream file(path, std::ios::binary);
  if (!file || std::filesystem::is_directory(path)) return false;
  text->assign(std::istreambuf_iterator<char>(file), {});
  if (text->starts_with("\xEF\xBB\xBF")) text->erase(0, 3);
  if (const auto zero = std::ranges::find(*text, '\0'); zero != text->end()) {
    throw error(path + (":" + std::to_string(1 + std::count(text->begin(), zero, '\n'))),
                "a zero byte, as in UTF-16 text or a binary file", "save the schema as UTF-8");
  }
  return true;
}

void add_after_members(const fb::StructDef* def, std::vector<const fb::StructDef*>& order) {
  if (def == nullptr || def->generated || std::ranges::count(order, def) != 0) return;
  for (const auto* field : def->fields.vec) add_after_members(field->value.type.struct_def, order);
  order.push_back(def);
}

/// The position of `word` at or after `from`, where it is not part of a longer identifier.
std::size_t find_word(const std::string& text, const std::string& word, std::size_t from) {
  const auto in_word = [&](std::size_t at) {
    return at < text.size() && (fb::is_alnum(text[at]) || text[at] == '_');
  };
  auto at = text.find(word, from);
  while (at != std::string::npos && (in_word(at - 1) || in_word(at + word.size()))) {
    at = text.find(word, at + 1);
  }
  return at;
}

}  // namespace

schema_file::schema_file(const std::filesystem::path& path,
                         const std::vector<std::string>& include_dirs)
    : path_(path) {
  fb::SetLoadFileFunction(load_schema);
  std::string text;
  if (!load_schema(path.c_str(), false, &text)) {
    throw error(path.string(), "cannot read this file", "give the path of a .fbs schema");
  }
  const std::string own_dir = path.parent_path().string();
  std::vector<const char*> dirs;
  dirs.reserve(include_dirs.size() + 2);
  for (const auto& dir : include_dirs) dirs.push_back(dir.c_str());
  dirs.insert(dirs.end(), {own_dir.c_str(), nullptr});

  // The parser admits only the features of the language that it is told of, and no choice admits
  // all that Ferry has: C++ lacks default strings, Swift lacks arrays, and "no language" lacks
  // structs in unions. The last choice gives the most accurate errors.
  for (const int language : {+fb::IDLOptions::kCpp, +fb::IDLOptions::kSwift, 0}) {
    parser_ = std::make_unique<fb::Parser>();
    parser_->opts.lang_to_generate = language;
    parser_->opts.no_warnings = true;  // They are about naming style, and are flatc's to give.
    if (parser_->Parse(text.c_str(), dirs.data(), path.c_str())) return;
  }
  throw error(parser_->error_);
}

std::vector<std::filesystem::path> schema_file::includes() const {
  std::vector<std::filesystem::path> files;
  for (const auto& file : parser_->GetIncludedFiles()) {
    if (!std::filesystem::equivalent(file.filename, path_)) files.emplace_back(file.filename);
  }
  return files;
}

std::vector<const fb::EnumDef*> schema_file::enums() const {
  std::vector<const fb::EnumDef*> own;
  std::ranges::copy_if(parser_->enums_.vec, std::back_inserter(own),
                       [](const auto* def) { return !def->generated; });
  return own;
}

std::vector<const fb::StructDef*> schema_file::structs() const {
  std::vector<const fb::StructDef*> order;
  for (const auto* def : parser_->structs_.vec) {
    if (def->fixed) add_after_members(def, order);
  }
  return order;
}

std::vector<const fb::StructDef*> schema_file::tables() const {
  std::vector<const fb::StructDef*> own;
  std::ranges::copy_if(parser_->structs_.vec, std::back_inserter(own),
                       [](const auto* def) { return !def->generated && !def->fixed; });
  return own;
}

std::vector<const fb::FieldDef*> live_fields(const fb::StructDef& owner) {
  std::vector<const fb::FieldDef*> fields;
  std::ranges::copy_if(owner.fields.vec, std::back_inserter(fields), [](const auto* field) {
    const auto* sibling = field->sibling_union_field;
    return !field->deprecated && (sibling == nullptr || !sibling->deprecated);
  });
  return fields;
}

std::vector<const fb::EnumVal*> union_members(const fb::EnumDef& owner) {
  std::vector<const fb::EnumVal*> members;
  std::ranges::copy_if(owner.Vals(), std::back_inserter(members), [](const auto* member) {
    return member->union_type.base_type != fb::BASE_TYPE_NONE;
  });
  return members;
}

std::string locate(const fb::Definition& owner, const std::string& member) {
  // The parser keeps no line numbers, so look for the member's name after the owner's definition.
  std::string text;
  load_schema(owner.file.c_str(), false, &text);
  std::istringstream lines(text);
  bool inside = false;
  int number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    line.erase(std::min(line.find("//"), line.size()));
    for (const char* keyword : {"table", "struct", "enum", "union"}) {
      const auto at = find_word(line, owner.name, find_word(line, keyword, 0));
      inside = inside || at != std::string::npos;
    }
    if (inside && find_word(line, member, 0) != std::string::npos) {
      return owner.file + ":" + std::to_string(number) + ": " + owner.name + "." + member;
    }
  }
  return owner.file + ": " + owner.name + "." + member;
}

}  // namespace ferry::tool
