#include <ferry/pack/mirror.h>
#include <ferry/walk/nodes.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace ferry::detail {
namespace {

/// Of two walks of one arena.
bool have_one_shape(const table& a, const table& b) {
  return std::ranges::equal(a.records, b.records, [](const block& x, const block& y) {
    return x.offset == y.offset && x.count == y.count && x.spare == y.spare && x.state == y.state &&
           x.site_id == y.site_id;
  });
}

/// A root that lies inside another block comes back with that block.
std::vector<char> roots_that_come_back(const table& shape) {
  std::vector<char> result(shape.roots);
  for (std::uint32_t i = 0; i != shape.roots; ++i) result[i] = shape[i].comes_back() ? 1 : 0;
  for (const alias& next : shape.aliases) {
    if (next.record < shape.roots && shape[next.leader].comes_back()) result[next.record] = 1;
  }
  return result;
}

}  // namespace

mirror whole_mirror(const table& shape) {
  mirror result{{std::shared_ptr<void>(), &shape}, std::vector<std::uint32_t>(shape.roots)};
  std::iota(result.roots.begin(), result.roots.end(), 0);
  return result;
}

mirror spelled_out(mirror brief) {
  const table& shape = *brief.shape;
  if (!shape.nodes) return brief;
  const auto full = std::make_shared<table>();
  full->copy_from(shape);
  spell_out_nodes(shape, *full);
  for (block& record : std::span(full->records).subspan(shape.size())) {
    if (record.state == state::placed) record.offset = record.address - shape.side.arena.data();
  }
  return {full, std::move(brief.roots)};
}

std::vector<mirror> after_read_back(std::vector<mirror> history,
                                    std::shared_ptr<const table> shape) {
  const std::vector<char> read = roots_that_come_back(*shape);
  const auto was_read = [&](std::uint32_t root) { return read[shape->original(root)] != 0; };
  mirror newest{shape, whole_mirror(*shape).roots};
  std::erase_if(newest.roots, [&](std::uint32_t root) { return !was_read(root); });
  for (mirror& older : history) std::erase_if(older.roots, was_read);
  // Items that are read back one at a time would otherwise keep a table each.
  if (std::vector<std::uint32_t>& rest = history.front().roots;
      !rest.empty() && history.front().shape->side.what != side::host &&
      have_one_shape(*history.front().shape, *shape)) {
    newest.roots.insert(newest.roots.end(), rest.begin(), rest.end());
    rest.clear();
  }
  history.insert(history.begin(), std::move(newest));
  std::erase_if(history, [](const mirror& next) { return next.roots.empty(); });
  return history;
}

}  // namespace ferry::detail
