#include <ferry/base/parallel.h>
#include <ferry/base/threaded_bytes.h>
#include <ferry/format/error.h>
#include <ferry/pack/copy_runs.h>
#include <ferry/unpack/node_homes.h>
#include <ferry/walk/nodes.h>
#include <ferry/walk/reader.h>

#include <algorithm>
#include <mutex>
#include <numeric>
#include <span>

namespace ferry::detail {
namespace {

/// A node has links, and so its offset is a multiple of this.
constexpr std::uint64_t word = sizeof(std::int64_t);

/// Calls `visit(part)` on parts that cover the nodes from 1 up to `end`.
void for_ranges(unsigned threads, std::size_t end, function_ref<void(wave)> visit) {
  constexpr std::size_t grain = 4096;
  run_ranges(threads, end - 1, grain, [&](std::size_t first, std::size_t last) {
    visit({static_cast<std::uint32_t>(first + 1), static_cast<std::uint32_t>(last + 1)});
  });
}

void require(bool holds) {
  if (!holds) throw error("read-back", "its nodes need records", "walk them with records");
}

bool is_owner(const site& how) {
  return how.storage == storage::unique && how.host.make != nullptr;
}

/// Whether every pointer to a node is of one kind, and read-back writes it and all of the node.
bool is_uniform(const table& records, const site& model) {
  if (!records.nodes) return records.nodes_begin == 0;
  const node_graph& graph = *records.nodes;
  if (graph.type != model.target || !block::comes_back(graph.flow)) return false;
  if (is_owner(model) && records.is_shared) return false;
  return std::ranges::all_of(graph.seeds, [&](std::uint32_t seed) {
    if (!records[seed].comes_back()) return false;
    if (seed < records.roots || !is_owner(model)) return true;
    const origin from = records.origin_of(seed);
    return is_written(records[from.parent], *from.at);
  });
}

std::uint32_t number_of_seed(const table& records, std::uint32_t seed) {
  require(is_in_graph(records, seed));
  return 1 + (records[seed].link - records.nodes_begin) / records.nodes->type->slots.size();
}

/// Where the nodes of a plan, or of a walk of an arena, lie in the arena.
class places {
 public:
  explicit places(const table& shape) : shape_(shape), planned_(shape) {}

  std::uint64_t operator[](std::uint32_t node) const {
    return shape_.side.what == side::host
               ? planned_[node]
               : shape_.nodes->addresses[node] - shape_.side.arena.data();
  }

 private:
  const table& shape_;
  node_offsets planned_;
};

/// For each host node, the mirrored one that the same slots lead to, or 0.
raw_vector<std::uint32_t> pair_nodes(const table& mirrored, const table& host, const homes& seeds) {
  const node_graph& then = *mirrored.nodes;
  const node_graph& now = *host.nodes;
  const std::size_t slots = now.type->slots.size();
  raw_vector<std::uint32_t> partners;
  partners.resize(now.size());
  std::fill_n(partners.begin(), now.rest().first, 0);
  bool are_alike = then.seeds.size() == now.seeds.size() && then.size() == now.size();
  for (std::uint32_t old = 1; old != then.rest().first; ++old) {
    for (const home& found : seeds.at(mirrored[then.seeds[old - 1]].offset)) {
      const std::uint32_t node = number_of_seed(host, seeds.leader(found.host_record));
      partners[node] = old;
      are_alike &= node == old;
    }
    are_alike = are_alike && partners[old] == old;
  }
  if (are_alike &&
      std::equal(&then.targets[slots], &then.targets[then.size() * slots], &now.targets[slots])) {
    for_ranges(host.threads, now.size(), [&](wave part) {
      std::iota(&partners[part.first], &partners[part.last], part.first);
    });
    return partners;
  }
  // In a forest one slot leads to each node, and it comes before the node's own.
  require(!mirrored.is_shared && !host.is_shared);
  for (std::uint32_t node = 1; node != now.size(); ++node) {
    const std::uint32_t old = partners[node];
    for (std::size_t s = 0; s != slots; ++s)
      partners[now.targets[node * slots + s]] = old != 0 ? then.targets[old * slots + s] : 0;
  }
  return partners;
}

}  // namespace

bool may_have_graph(const root_type& type) {
  if (!type.has_nodes) return false;
  bool has_owners = false;
  for (const layout* holder : type.layouts) {
    for (const slot& member : holder->slots) {
      for (const site& how : std::span(member.site, member.site->alternatives)) {
        if (!how.target->is_node || how.storage > storage::unique) continue;
        if (member.frozen || (how.storage != storage::raw && !is_owner(how))) return false;
        has_owners |= is_owner(how);
      }
    }
  }
  // An owner that a kernel has unlinked may live on, behind a pointer that borrows it.
  return !has_owners || !type.borrows;
}

node_homes::node_homes(const reshaping& job, const homes& seeds)
    : arena_(job.arena),
      host_(job.host),
      graph_(*arena_.nodes),
      how_(*graph_.type->slots[0].site),
      writes_all_(job.writes_all),
      runs_user_code_(graph_.type->may_share_state) {
  require(job.mirrored.size() == 1 && host_.leaves.empty());
  const table& mirrored = *job.mirrored[0].shape;
  require(is_uniform(arena_, how_) && is_uniform(host_, how_) && is_uniform(mirrored, how_));
  if (!host_.nodes) return;
  if (mirrored.nodes) index_homes(mirrored, seeds);
  if (!is_owner(how_)) return;
  is_linked_.resize(host_.nodes->size());
  std::ranges::fill(is_linked_, false);
}

node_homes::~node_homes() {
  if (committed_ || !is_owner(how_)) return;
  for (std::uint32_t node = 1; node < hosts_.size(); ++node) {
    if (hosts_[node] != nullptr && home_of(node) == 0) how_.host.destroy(hosts_[node]);
  }
}

void node_homes::index_homes(const table& mirrored, const homes& seeds) {
  const raw_vector<std::uint32_t> partners = pair_nodes(mirrored, host_, seeds);
  const places place_of(mirrored);
  std::mutex mutex;
  std::uint64_t lowest = max_bytes;
  std::uint64_t highest = 0;
  for_ranges(arena_.threads, partners.size(), [&](wave part) {
    std::uint64_t low = max_bytes;
    std::uint64_t high = 0;
    for (const std::uint32_t old : std::span(&partners[part.first], &partners[part.last])) {
      if (old == 0) continue;
      low = std::min(low, place_of[old]);
      high = std::max(high, place_of[old]);
    }
    const std::scoped_lock lock(mutex);
    lowest = std::min(lowest, low);
    highest = std::max(highest, high);
  });
  if (highest < lowest) return;
  lowest_ = lowest;
  // Records cost less than an index of this many words for each node.
  constexpr std::uint64_t sparsest = 1024;
  const std::uint64_t words = (highest - lowest) / word + 1;
  require(words / sparsest <= std::max(graph_.size(), host_.nodes->size()));
  homes_.resize(words);
  zero_on_threads(std::as_writable_bytes(std::span(homes_)), arena_.threads);
  for_ranges(arena_.threads, partners.size(), [&](wave part) {
    for (std::uint32_t node = part.first; node != part.last; ++node) {
      if (partners[node] != 0) homes_[(place_of[partners[node]] - lowest) / word] = node;
    }
  });
}

FERRY_INLINE std::uint32_t node_homes::home_of(std::uint32_t node) const {
  const std::uint64_t index = (graph_.addresses[node] - arena_.side.arena.data() - lowest_) / word;
  return index < homes_.size() ? homes_[index] : 0;
}

void node_homes::settle() {
  hosts_.resize(graph_.size());
  zero_on_threads(std::as_writable_bytes(std::span(hosts_)), arena_.threads);
  const unsigned threads = runs_user_code_ && is_owner(how_) ? 1 : arena_.threads;
  for_ranges(threads, graph_.size(), [this](wave part) {
    for (std::uint32_t node = part.first; node != part.last; ++node) {
      if (const std::uint32_t home = home_of(node); home != 0) {
        hosts_[node] = const_cast<std::byte*>(host_.nodes->addresses[home]);
        if (!is_linked_.empty()) is_linked_[home] = true;
      } else {
        hosts_[node] = make();
      }
    }
  });
}

std::byte* node_homes::make() const {
  require(is_owner(how_));
  auto* const made = static_cast<std::byte*>(how_.host.make(1));
  // A constructor may have given it targets of its own.
  for (const slot& member : graph_.type->slots) {
    std::byte* const link = made + member.offset[host_geometry];
    if (void* const target = load<void*>(link); target != nullptr) {
      store<void*>(link, nullptr);
      how_.host.destroy(target);
    }
  }
  return made;
}

void node_homes::commit() noexcept {
  committed_ = true;
  share_nodes(arena_, {1, graph_.size()}, [this](wave part) {
    while (part.first != part.last) {
      const std::uint32_t first = part.first;
      part.first += std::min<std::uint32_t>(column_length / 2, part.last - first);
      write({first, part.first});
    }
  });
  delete_the_unlinked();
}

void node_homes::write(wave nodes) const {
  const layout& type = *graph_.type;
  const geometry in = arena_.side.geometry();
  std::byte* const* const hosts = hosts_.data();
  const std::byte* const* const flats = graph_.addresses.data();
  for (std::uint32_t n = nodes.last; n != std::min(2 * nodes.last - nodes.first, graph_.size());
       ++n) {
    prefetch_at<true>(hosts[n], 0);
    prefetch_at<true>(hosts[n], type.size[host_geometry] - 1);
    prefetch_at(flats[n], 0);
  }
  copy_runs(type, writes_all_ ? both_ways : returns, host_geometry, in,
            [&](auto visit) FERRY_INLINE_LAMBDA {
              for (std::uint32_t n = nodes.first; n != nodes.last; ++n) visit(hosts[n], flats[n]);
            });
  // A new node also gets the members that do not come back.
  if (!writes_all_ && is_owner(how_)) {
    for (const run& bytes : type.runs) {
      for (std::uint32_t n = nodes.first; bytes.travels == sends && n != nodes.last; ++n) {
        if (home_of(n) == 0)
          copy_bytes(hosts[n] + bytes.offset[host_geometry], flats[n] + bytes.offset[in],
                     bytes.size);
      }
    }
  }
  const std::size_t slots = type.slots.size();
  for (std::size_t s = 0; s != slots; ++s) {
    const std::uint64_t offset = type.slots[s].offset[host_geometry];
    const std::uint32_t* const targets = &graph_.targets[s];
    for (std::uint32_t n = nodes.first; n != nodes.last; ++n)
      store(hosts[n] + offset, hosts[targets[n * slots]]);
  }
}

/// Each lets go of its targets first, which may live on, and may be too many for recursion.
void node_homes::delete_the_unlinked() const {
  for (std::uint32_t home = 1; home < is_linked_.size(); ++home) {
    if (is_linked_[home]) continue;
    auto* const node = const_cast<std::byte*>(host_.nodes->addresses[home]);
    for (const slot& member : graph_.type->slots)
      store<void*>(node + member.offset[host_geometry], nullptr);
    how_.host.destroy(node);
  }
}

}  // namespace ferry::detail
