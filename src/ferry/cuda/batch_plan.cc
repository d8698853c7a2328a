#include <ferry/cuda/batch_plan.h>
#include <ferry/describe/macros.h>

#include <utility>
#include <vector>

namespace ferry::detail {
namespace {

struct batch_index {
  std::vector<std::uint64_t> offsets;
};
FERRY_DESCRIBE(batch_index, offsets);

std::vector<root> followed_by(std::span<const root> items, const batch_index& index) {
  std::vector<root> roots;
  roots.reserve(items.size() + 1);
  roots.assign(items.begin(), items.end());
  roots.push_back(item_root<none>(index));
  if (!items.empty()) roots.back().item = items.back().item + items.back().count;
  return roots;
}

/// A plan reads values only when it is written, so the offsets can be filled in once it is placed.
struct indexed_plan {
  indexed_plan(std::span<const root> items, settings options)
      : index{std::vector<std::uint64_t>(items.size())},
        placed(followed_by(items, index), std::move(options)) {
    for (std::uint32_t i = 0; i != items.size(); ++i) index.offsets[i] = placed.root_offset(i);
  }

  batch_index index;
  plan placed;
};

}  // namespace

std::shared_ptr<const plan> plan_with_index(std::span<const root> items, settings options) {
  const auto both = std::make_shared<indexed_plan>(items, std::move(options));
  return {both, &both->placed};
}

const std::uint64_t* index_in(const std::byte* arena, const plan& from) {
  const table& records = from.brief_records();
  const std::uint32_t list = records[records.roots - 1].link;
  if (records[list].count == 0) return nullptr;
  return reinterpret_cast<const std::uint64_t*>(arena + records.offset_of(list));
}

}  // namespace ferry::detail
