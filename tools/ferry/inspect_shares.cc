#include "tools/ferry/inspect_shares.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace ferry::tool {
namespace {

class accountant {
 public:
  explicit accountant(const saved_file& file) : file_(file) {}

  std::vector<share> run() {
    count_blocks();
    for (const auto& [type, count] : objects_) split(file_.types[type], count);

    // Types that differ only in template arguments have one name, and so one share.
    std::map<std::string, std::uint64_t> by_name;
    std::uint64_t rest = file_.arena.size();
    const auto add = [&](const std::string& name, std::uint64_t bytes) {
      file_.budget.spend(name.size());
      if (bytes = std::min(bytes, rest); bytes != 0) by_name[name] += bytes;
      rest -= bytes;
    };
    for (const auto& [who, bytes] : members_) {
      add(who.holder != nullptr ? who.holder->name + "." + file_.types.name_of(*who.member)
                                : "(root)",
          bytes);
    }
    add("(header)", sizeof(detail::header));
    add("(context)", file_.header.context_size);
    add(file_.header.spare != 0 ? "(padding and spare region)" : "(padding)", rest);

    std::vector<share> result;
    result.reserve(by_name.size());
    for (const auto& [name, bytes] : by_name) result.push_back({name, bytes});
    std::ranges::sort(result, [](const share& a, const share& b) {
      return std::tie(b.bytes, a.member) < std::tie(a.bytes, b.member);
    });
    return result;
  }

 private:
  /// Goes through the arena in order, and gives each byte to the first block that covers it.
  void count_blocks() {
    std::vector<member_name> owners(file_.blocks.size());
    std::vector<std::uint32_t> order = {0};
    for (std::uint32_t i = 1; i != file_.blocks.size(); ++i) {
      const block& next = file_.blocks[i];
      owners[i] = next.from->owner.holder != nullptr ? next.from->owner : owners[next.parent];
      if (next.bytes != 0 && next.from->type->kind != type_kind::choice) order.push_back(i);
    }
    const auto place = [this](std::uint32_t i) {
      return std::tuple(file_.blocks[i].offset, ~file_.blocks[i].bytes, i);
    };
    if (!std::ranges::is_sorted(order, {}, place)) std::ranges::sort(order, {}, place);

    std::uint64_t covered = 0;
    for (const std::uint32_t i : order) {
      const block& next = file_.blocks[i];
      const type_entry& type = file_.types[next.type];
      const bool is_terminated = i != 0 && next.from->type->name.starts_with("string");
      const std::uint64_t end = next.offset + next.bytes + (is_terminated ? type.size : 0);
      std::uint64_t fresh = end - std::clamp(covered, next.offset, end);
      covered = std::max(covered, end);
      if (type.kind == type_kind::structure && type.size != 0) {
        objects_[next.type] += fresh / type.size;
        fresh %= type.size;
      }
      members_[owners[i]] += fresh;
    }
  }

  /// The members of a union overlap, and the largest gets their bytes.
  void split(const type_entry& type, std::uint64_t count) {
    std::vector<const type_part*> parts;
    parts.reserve(type.parts.size());
    for (const type_part& part : type.parts) parts.push_back(&part);
    std::ranges::sort(parts, {}, [this](const type_part* part) {
      return std::tuple(part->offset, ~file_.types[part->type].size, part);
    });
    std::uint64_t covered = 0;
    for (const type_part* part : parts) {
      const std::uint64_t end = part->offset + file_.types[part->type].size;
      members_[{&type, part}] += count * (end - std::clamp(covered, part->offset, end));
      covered = std::max(covered, end);
    }
  }

  const saved_file& file_;
  std::map<member_name, std::uint64_t> members_;
  std::map<std::uint32_t, std::uint64_t> objects_;  ///< How many there are of each described type.
};

}  // namespace

std::vector<share> shares_of(const saved_file& file) { return accountant(file).run(); }

}  // namespace ferry::tool
