#pragma once

#include <ferry/walk/table.h>

#include <cstdint>
#include <vector>

// Many pointers or spans often lead into one plain array that has a record of its own: a *pool*. A
// sheet can keep them as leaves, which then take up no room in the arena.

namespace ferry::detail {

class pool_finder {
 public:
  /// Only this many of a table's first records are considered.
  static constexpr std::uint32_t most_records = 1024;

  explicit pool_finder(const table& records);

  /// Sets the `pools` of a sheet whose leaves have been read. Safe from many threads.
  void assign(sheet& part) const;

 private:
  std::uint16_t pool_of(const sheet& part, std::size_t slot) const;

  const table& table_;
  std::vector<std::uint16_t> candidates_;  ///< In order of address.
};

/// Marks the records that the sheets have as pools, and the table, as shared.
void note_pools(table& records);

/// Whether all the aliases of a table that has every record might have been leaves in pools.
bool has_only_pools(const table& records);

}  // namespace ferry::detail
