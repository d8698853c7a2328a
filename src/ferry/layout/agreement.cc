#include <ferry/layout/agreement.h>

#include <cstring>
#include <map>
#include <mutex>
#include <span>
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

bool note_layout(const void* identity, const sighting* parts, std::size_t count) noexcept {
  std::vector<std::uint64_t> signature;
  for (const sighting& part : std::span(parts, count)) {
    std::uint64_t offset = 0;
    if (part.member_pointer != nullptr) std::memcpy(&offset, part.member_pointer, sizeof(offset));
    signature.insert(signature.end(), {part.outline, part.name, offset});
  }
  const std::scoped_lock lock(all_notes().mutex);
  auto& first = all_notes().by_type.try_emplace(identity, notes::note{signature}).first->second;
  first.agreed &= first.signature == signature;
  return true;
}

bool layouts_agree(const void* identity) {
  const std::scoped_lock lock(all_notes().mutex);
  const auto found = all_notes().by_type.find(identity);
  return found == all_notes().by_type.end() || found->second.agreed;
}

}  // namespace ferry::detail
