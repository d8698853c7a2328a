#pragma once

#include <ferry/describe/kind.h>
#include <ferry/walk/parallel.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <vector>

// Lists a map's entries in the order of their keys. Following a large map's nodes is mostly waiting
// for memory, so it is cut into parts for several threads.

namespace ferry::detail {

template <class Map>
concept has_mapped_type = requires { typename Map::mapped_type; };

/// Whether a map already iterates in the order that an arena keeps.
template <class Map>
concept ascending = one_of<typename Map::key_compare, std::less<typename Map::key_type>, std::less<>>;

template <class Map, class Entry>
const auto& key_in(const Entry& entry) {
  if constexpr (has_mapped_type<Map>) {
    return entry.first;
  } else {
    return entry;
  }
}

using entry_list = std::vector<const void*>;

inline constexpr int map_part_bits = 8;
inline constexpr std::size_t map_parts = 1 << map_part_bits;

/// Appends the nodes of a tree's top levels, in order.
template <class Iterator, class Node>
void list_top_nodes(Node node, int levels, std::vector<Iterator>& out) {
  if (node == nullptr || levels == 0) return;
  list_top_nodes<Iterator, Node>(node->_M_left, levels - 1, out);
  out.emplace_back(node);
  list_top_nodes<Iterator, Node>(node->_M_right, levels - 1, out);
}

/// The map's entries in parts, which follow each other in an order that depends only on the map.
template <class Map>
std::vector<entry_list> parts_of(const Map& map, unsigned threads) {
  std::vector<entry_list> parts(map_parts);
  if constexpr (requires { map.bucket_count(); }) {
    run_tasks(threads, map_parts, [&](std::size_t part) {
      entry_list found;
      const std::size_t last = map.bucket_count() * (part + 1) / map_parts;
      for (std::size_t b = map.bucket_count() * part / map_parts; b != last; ++b) {
        for (auto next = map.begin(b); next != map.end(b); ++next) found.push_back(&*next);
      }
      parts[part].swap(found);
    });
  } else {
    std::vector<typename Map::const_iterator> cuts = {map.begin()};
    // No standard call finds the middle of a tree. Only libstdc++ shows its nodes.
    if constexpr (requires { map.end()._M_node->_M_parent->_M_left; }) {
      list_top_nodes(map.end()._M_node->_M_parent, map_part_bits, cuts);
    }
    cuts.push_back(map.end());
    run_tasks(threads, cuts.size() - 1, [&](std::size_t part) {
      entry_list found;
      for (auto next = cuts[part]; next != cuts[part + 1]; ++next) found.push_back(&*next);
      parts[part].swap(found);
    });
  }
  return parts;
}

/// What entries are sorted by: a copy of a small key, so that comparing misses no cache.
template <class Map>
struct sort_key {
  using key = typename Map::key_type;
  static constexpr bool is_copy = std::is_arithmetic_v<key> || std::is_enum_v<key>;

  static const key& key_of(const void* entry) {
    return key_in<Map>(*static_cast<const typename Map::value_type*>(entry));
  }

  static sort_key of(const void* const* entries, std::size_t i) {
    sort_key result{entries[i], static_cast<std::uint32_t>(i), {}};
    if constexpr (is_copy) result.copy = key_of(entries[i]);
    return result;
  }

  const key& value() const {
    if constexpr (is_copy) {
      return copy;
    } else {
      return key_of(entry);
    }
  }

  bool operator<(const sort_key& other) const {
    return value() < other.value() || (!(other.value() < value()) && position < other.position);
  }

  const void* entry;
  std::uint32_t position;  ///< Keeps equal keys in the order that they had.
  std::conditional_t<is_copy, key, char> copy;
};

/// A stable sample sort.
template <class Key>
void sort_entries(const void** entries, std::size_t count, unsigned threads) {
  const std::size_t buckets = threads < 2 ? 1 : 64;
  constexpr std::size_t oversampling = 8;
  std::vector<Key> sample(buckets == 1 ? 0 : buckets * oversampling);
  for (std::size_t i = 0; i != sample.size(); ++i) sample[i] = Key::of(entries, count * i / sample.size());
  std::sort(sample.begin(), sample.end());

  std::vector<std::vector<Key>> sent(buckets * buckets);
  run_tasks(threads, buckets, [&](std::size_t from) {
    const std::size_t last = count * (from + 1) / buckets;
    for (std::size_t i = count * from / buckets; i != last; ++i) {
      if (i + 16 < last) __builtin_prefetch(entries[i + 16]);
      const Key next = Key::of(entries, i);
      std::size_t to = 0;
      for (std::size_t step = buckets / 2; step != 0; step /= 2) {
        to += next < sample[(to + step) * oversampling] ? 0 : step;
      }
      sent[from * buckets + to].push_back(next);
    }
  });
  std::vector<std::size_t> starts(buckets + 1);
  for (std::size_t i = 0; i != sent.size(); ++i) starts[i % buckets + 1] += sent[i].size();
  for (std::size_t to = 0; to != buckets; ++to) starts[to + 1] += starts[to];
  run_tasks(threads, buckets, [&](std::size_t to) {
    std::vector<Key> keys(starts[to + 1] - starts[to]);
    auto end = keys.begin();
    for (std::size_t i = to; i < sent.size(); i += buckets) end = std::copy(sent[i].begin(), sent[i].end(), end);
    std::sort(keys.begin(), keys.end());
    for (std::size_t i = 0; i != keys.size(); ++i) entries[starts[to] + i] = keys[i].entry;
  });
}

template <class Map>
void gather_map(const void* member, void* out, unsigned threads) {
  constexpr std::size_t few = 8192;
  const auto& map = *static_cast<const Map*>(member);
  auto* const entries = static_cast<const void**>(out);
  const void** end = entries;
  if (map.size() < few || threads < 2) {
    threads = 1;
    for (const auto& next : map) *end++ = &next;
  } else {
    for (const entry_list& part : parts_of(map, threads)) end = std::copy(part.begin(), part.end(), end);
  }
  if constexpr (!ascending<Map>) sort_entries<sort_key<Map>>(entries, map.size(), threads);
}

}  // namespace ferry::detail
