#include <ferry/layout/agreement.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <vector>

namespace ferry::detail {
namespace {

struct notes {
  struct note {
    std::vector<std::uint64_t> signature;
    bool agreed = true;
  };

  std::mutex mutex;
  std::map<const void*, note> by_type;
};

notes& all_notes() {
  static auto* const instance = new notes;
  return *instance;
}

}  // namespace

bool note_layout(const void* identity, std::initializer_list<std::uint64_t> signature) noexcept {
  const std::scoped_lock lock(all_notes().mutex);
  auto& first = all_notes().by_type.try_emplace(identity, notes::note{signature}).first->second;
  first.agreed &= std::ranges::equal(first.signature, signature);
  return true;
}

bool layouts_agree(const void* identity) {
  const std::scoped_lock lock(all_notes().mutex);
  const auto found = all_notes().by_type.find(identity);
  return found == all_notes().by_type.end() || found->second.agreed;
}

}  // namespace ferry::detail
