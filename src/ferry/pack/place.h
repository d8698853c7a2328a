#pragma once

#include <ferry/pack/options.h>
#include <ferry/walk/table.h>

#include <cstdint>

namespace ferry::detail {

/// The parts of an arena, as offsets. An upload copies a prefix and a download one later range:
///
///     | header, context | input | in and out | spare header | spare | output | scratch |
///     0                  download_begin^           upload_end^      download_end^  size^
///
/// Everything from `upload_end` on starts as zero.
struct regions {
  statistics stats(std::uint64_t copies = 0) const {
    return {blocks, size, upload_end, download_end - download_begin, copies};
  }

  std::uint64_t download_begin = 0;
  std::uint64_t spare = 0;  ///< The spare header's offset, or 0 if there is no spare region.
  std::uint64_t spare_size = 0;
  std::uint64_t upload_end = 0;
  std::uint64_t download_end = 0;
  std::uint64_t size = 0;
  std::uint64_t alignment = 0;  ///< What the arena's address must be a multiple of.
  std::uint64_t blocks = 0;
  std::uint64_t blocks_end = 0;   ///< Of the last block that is uploaded.
  std::uint64_t unfilled = 0;     ///< Bytes of capacity beyond the counts.
  std::uint64_t unfilled_up = 0;  ///< Those of them that lie below `upload_end`.
};

/// The elements that a record's block takes up in an arena.
inline std::uint64_t units_of(const block& record) {
  return record.capacity() + (record.site().terminated ? 1 : 0);
}

/// Gives every block its offset, in order of discovery within its group, from `start` on.
regions place(table& records, std::uint64_t start, std::uint64_t spare_bytes);

}  // namespace ferry::detail
