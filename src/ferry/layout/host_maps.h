#pragma once

#include <ferry/base/parallel.h>
#include <ferry/layout/host_containers.h>
#include <ferry/layout/map_order.h>
#include <ferry/layout/site.h>

#include <cstdint>
#include <memory>
#include <type_traits>
#include <vector>

// The host operations of maps and sets.

namespace ferry::detail {

/// Takes a map's nodes out while their keys and values are written, and puts them back after.
/// The entries keep their addresses.
template <class Map>
class open_map final : public change {
  using node = typename Map::node_type;

 public:
  open_map(Map& map, std::uint64_t count) : map_(map), old_count_(map.size()), count_(count) {
    const std::uint64_t most = std::max(old_count_, count);
    nodes_.resize(most);
    addresses_.resize(most);
    gather_map<Map>(&map, addresses_.data(), 1);
    if constexpr (requires { map.reserve(count); }) {
      if (count > old_count_) map.reserve(count);
    }
    if (count < old_count_) dropped_.assign(addresses_.begin() + count, addresses_.end());
    sort_addresses(dropped_);
    for (std::uint64_t i = 0; i != old_count_; ++i) nodes_[i] = map.extract(map.begin());
  }

  const void* const* fill([[maybe_unused]] unsigned threads) override {
    if (count_ <= old_count_) return addresses_.data();
    if constexpr (!std::is_default_constructible_v<typename Map::value_type>) {
      return nullptr;
    } else if constexpr (is_stateless) {
      constexpr std::size_t grain = 4096;
      run_ranges(threads, count_ - old_count_, grain, [this](std::size_t first, std::size_t last) {
        Map empty;
        make_nodes(empty, old_count_ + first, old_count_ + last);
      });
    } else {
      make_nodes(map_, old_count_, count_);
    }
    return addresses_.data();
  }

  void undo() noexcept override {
    for (std::uint64_t i = 0; i != old_count_; ++i) map_.insert(map_.end(), std::move(nodes_[i]));
  }

  void commit() noexcept override {
    for (node& next : nodes_) {
      if (has_address(dropped_, address_of(next))) continue;
      map_.insert(map_.end(), std::move(next));
    }
  }

 private:
  /// Whether any other map of its type can make its nodes.
  static constexpr bool is_stateless =
      std::is_default_constructible_v<Map> && std::is_empty_v<typename Map::allocator_type> &&
      !requires { requires !std::is_empty_v<typename Map::hasher>; };

  void make_nodes(Map& empty, std::uint64_t first, std::uint64_t last) {
    for (; first != last; ++first) {
      empty.emplace();
      addresses_[first] = address_of(nodes_[first] = empty.extract(empty.begin()));
    }
  }

  static const void* address_of(const node& handle) {
    if constexpr (has_mapped_type<Map>) {
      return &handle.key();
    } else {
      return &handle.value();
    }
  }

  Map& map_;
  std::uint64_t old_count_;
  std::uint64_t count_;
  std::vector<node> nodes_;
  std::vector<const void*> addresses_;
  std::vector<const void*> dropped_;
};

template <class Map, class FlatEntry>
bool keys_ascend(const void* entries, std::uint64_t count) {
  using inserted = decltype(std::declval<Map&>().insert(std::declval<typename Map::node_type>()));
  constexpr bool may_repeat = std::is_same_v<inserted, typename Map::iterator>;
  const auto* const all = static_cast<const FlatEntry*>(entries);
  if constexpr (requires { key_in<Map>(*all) < key_in<Map>(*all); }) {
    for (std::uint64_t i = 1; i < count; ++i) {
      const auto& before = key_in<Map>(all[i - 1]);
      const auto& after = key_in<Map>(all[i]);
      if (may_repeat ? after < before : !(before < after)) return false;
    }
  }
  return true;
}

template <class Map, class FlatEntry>
constexpr host_operations map_operations() {
  return {.get = [](const void* member) -> contents {
            return {.address = member, .count = static_cast<const Map*>(member)->size()};
          },
          .gather = gather_map<Map>,
          .prepare = make_change<open_map<Map>, Map>,
          .sorted = keys_ascend<Map, FlatEntry>};
}

}  // namespace ferry::detail
