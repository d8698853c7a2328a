#include <ferry/verify/lazy_scope.h>
#include <ferry/walk/reader.h>

#include <utility>

namespace ferry::detail {

void lazy_scope::destroy(reader* made) { delete made; }

reader& lazy_scope::links() {
  if (!links_) links_.reset(new reader(arena_));
  if (std::exchange(is_stale_, false)) links_->forget();
  return *links_;
}

spot lazy_scope::follow(const spot& member, std::int64_t index) {
  return links().follow(member, index);
}

std::uint64_t lazy_scope::count(const spot& member) { return links().count(member); }

rule_values lazy_scope::whole(const spot& member) { return links().whole(member); }

std::uintptr_t lazy_scope::target(const spot& member) { return links().target(member); }

}  // namespace ferry::detail
