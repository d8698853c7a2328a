#pragma once

#include <ferry/walk/table.h>

#include <span>

namespace ferry::detail {

enum class detail_kept : std::uint8_t {
  no_pools,  ///< What would be pooled is an alias, with records for its own slots.
  every_record,
  brief,  ///< The slots of sheets and nodes may have no records.
};

/// Fills `records` with all that `roots` lead to on `records.side`, and resolves which blocks are
/// the same memory. The result does not depend on the number of threads.
///
/// A walk of an arena is also its verification: it reads nothing out of bounds, and throws unless
/// every slot, bool and overlap is sound. Its time and memory are linear in the arena's size.
void walk(table& records, std::span<const root> roots,
          detail_kept kept = detail_kept::every_record);

}  // namespace ferry::detail
