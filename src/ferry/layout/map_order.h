#pragma once

#include <ferry/base/parallel.h>
#include <ferry/describe/kind.h>
#include <ferry/layout/sort_entries.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

// Lists a map's entries in the order of their keys. Following a large map's nodes is mostly waiting
// for memory, so it is cut into parts for several threads.

namespace ferry::detail {

template <class Map>
concept has_mapped_type = requires { typename Map::mapped_type; };

/// Whether a map already iterates in the order that an arena keeps.
template <class Map>
concept ascending =
    one_of<typename Map::key_compare, std::less<typename Map::key_type>, std::less<>>;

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

/// Appends the entries of some buckets. Unlike the map's own chain, those lead to many nodes at a
/// time, so it takes one entry from each in turn. A bucket's entries keep their order.
template <class Map>
void list_buckets(const Map& map, std::size_t first, std::size_t last, entry_list& out) {
  constexpr std::size_t batch = 256;
  std::array<typename Map::const_local_iterator, batch> cursors;
  std::array<std::size_t, batch> buckets;
  while (first != last) {
    std::size_t count = std::min(batch, last - first);
    for (std::size_t i = 0; i != count; ++i) cursors[i] = map.begin(buckets[i] = first++);
    while (count != 0) {
      std::size_t left = 0;
      for (std::size_t i = 0; i != count; ++i) {
        const bool has_more = cursors[i] != map.end(buckets[i]);
        cursors[left] = cursors[i];
        buckets[left] = buckets[i];
        left += has_more ? 1 : 0;
      }
      count = left;
      for (std::size_t i = 0; i != count; ++i) {
        out.push_back(&*cursors[i]);
        __builtin_prefetch(out.back());
      }
      for (std::size_t i = 0; i != count; ++i) ++cursors[i];
    }
  }
}

/// The map's entries in parts, which follow each other in an order that depends only on the map.
template <class Map>
std::vector<entry_list> parts_of(const Map& map, unsigned threads) {
  std::vector<entry_list> parts(map_parts);
  if constexpr (requires { map.bucket_count(); }) {
    run_tasks(threads, map_parts, [&](std::size_t part) {
      entry_list found;
      found.reserve(map.size() / map_parts * 9 / 8);
      list_buckets(map, map.bucket_count() * part / map_parts,
                   map.bucket_count() * (part + 1) / map_parts, found);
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

template <class Map>
const auto& key_at(const void* entry) {
  return key_in<Map>(*static_cast<const typename Map::value_type*>(entry));
}

template <class Map>
constexpr entry_order order_of() {
  using key = typename Map::key_type;
  if constexpr (std::is_integral_v<key> && sizeof(key) <= sizeof(std::uint64_t)) {
    return {.rank = [](const void* entry) {
      constexpr std::uint64_t sign = std::is_signed_v<key> ? std::uint64_t{1} << 63 : 0;
      return static_cast<std::uint64_t>(key_at<Map>(entry)) ^ sign;
    }};
  } else {
    return {.less = [](const void* a, const void* b) -> bool {
      return key_at<Map>(a) < key_at<Map>(b);
    }};
  }
}

template <class Map>
void gather_map(const void* member, void* out, unsigned threads) {
  constexpr std::size_t few = 8192;
  constexpr std::size_t cached = 16 * few;
  const auto& map = *static_cast<const Map*>(member);
  auto* const entries = static_cast<const void**>(out);
  const void** end = entries;
  constexpr bool has_buckets = requires { map.bucket_count(); };
  if (map.size() < few) threads = 1;
  if (threads < 2 && !(has_buckets && map.size() >= cached)) {
    for (const auto& next : map) *end++ = &next;
  } else {
    for (const entry_list& part : parts_of(map, threads))
      end = std::copy(part.begin(), part.end(), end);
  }
  if constexpr (!ascending<Map>) sort_entries({entries, map.size()}, order_of<Map>(), threads);
}

}  // namespace ferry::detail
