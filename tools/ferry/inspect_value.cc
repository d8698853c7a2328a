#include "tools/ferry/inspect_value.h"

namespace ferry::tool {
namespace {

bool is_row(const block& target) {
  return target.from != nullptr && target.from->type->kind != type_kind::choice &&
         target.from->type->kind != type_kind::pointer;
}

}  // namespace

value root_of(const saved_file& file) { return contents_of(file, file.blocks[0]); }

value context_of(const saved_file& file) { return {*file.types.context, sizeof(detail::header)}; }

value unwrap_array(const saved_file& file, const value& at) {
  const type_entry& type = file.types[at.type];
  if (at.count || type.kind != type_kind::array) return at;
  return {type.parts[0].type, at.offset, at.first_block, type.count};
}

value element_of(const saved_file& file, const value& row, std::uint64_t index) {
  return {row.type, row.offset + index * file.types[row.type].size,
          row.first_block + index * file.slots_in(row.type)};
}

value contents_of(const saved_file& file, const block& target) {
  const block& original = file.blocks[target.original];
  value result{original.type, original.offset, original.children};
  if (!is_row(target)) return element_of(file, result, target.element);
  const bool has_terminator = target.from->type->kind == type_kind::text_pointer;
  result.count = original.count - (has_terminator && original.count != 0 ? 1 : 0);
  return result;
}

std::string path_to_original(const saved_file& file, const block& target) {
  std::string path = path_to(file, target.original);
  if (target.count == file.blocks[target.original].count) return path;
  return (path == "." ? "" : path) + "[" + std::to_string(target.element) + "]";
}

std::string path_to(const saved_file& file, std::uint32_t number) {
  constexpr unsigned most_steps = 8;
  std::string path;
  unsigned steps = 0;
  for (std::uint32_t at = number; at != 0; at = file.blocks[at].parent) {
    if (++steps > most_steps) return "@" + std::to_string(number);
    const block& parent = file.blocks[file.blocks[at].parent];
    const std::uint64_t element = (at - parent.children) / file.slots_in(parent.type);
    file.budget.spend(file.blocks[at].from->path.size());
    path.insert(0, file.blocks[at].from->path);
    if (is_row(parent)) path.insert(0, "[" + std::to_string(element) + "]");
  }
  if (path.starts_with('.')) path.erase(0, 1);
  return path.empty() ? "." : path;
}

}  // namespace ferry::tool
