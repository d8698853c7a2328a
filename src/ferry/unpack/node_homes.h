#pragma once

#include <ferry/base/memory.h>
#include <ferry/unpack/homes.h>
#include <ferry/unpack/reshape.h>
#include <ferry/walk/table.h>

#include <cstddef>
#include <cstdint>

namespace ferry::detail {

/// Whether a type has nodes that `node_homes` may serve for: all raw, or all owned.
bool may_have_graph(const root_type& type);

/// What `homes` and a `transaction` do for records, for the nodes of an arena's graph. Each goes
/// back to the host node that mirrored it. If nodes own each other, one with no home is made, and a
/// home with no node is deleted.
class node_homes {
 public:
  /// `seeds` has the homes of the job's records. Throws if its graphs need records too.
  node_homes(const reshaping& job, const homes& seeds);
  node_homes(const node_homes&) = delete;
  node_homes& operator=(const node_homes&) = delete;
  ~node_homes();

  /// Finds or makes the host node for each of the arena's. It changes none that the host has.
  void settle();

  std::byte* operator[](std::uint32_t node) const { return hosts_[node]; }

  /// Writes the nodes' members and links. The records that owned seeds must have let go of them.
  void commit() noexcept;

 private:
  void index_homes(const table& mirrored, const homes& seeds);
  std::uint32_t home_of(std::uint32_t node) const;
  std::byte* make() const;
  void write(wave nodes) const;
  void delete_the_unlinked() const;

  const table& arena_;
  const table& host_;
  const node_graph& graph_;
  const site& how_;
  bool writes_all_;
  bool runs_user_code_;
  std::uint64_t lowest_ = 0;         ///< The offset of the first node that has a home.
  raw_vector<std::uint32_t> homes_;  ///< For each word from there on, a host node's number or 0.
  raw_vector<std::byte*> hosts_;
  raw_vector<bool> is_linked_;  ///< By host node, if they are owned.
  bool committed_ = false;
};

}  // namespace ferry::detail
