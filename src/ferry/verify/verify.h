#pragma once

#include <ferry/verify/header.h>
#include <ferry/walk/table.h>
#include <ferry/walk/walk.h>

#include <cstddef>
#include <span>

namespace ferry::detail {

/// Throws unless `bytes` is a sound arena of this type. Leaves what it holds in `found`.
void verify(std::span<const std::byte> bytes, const root_type& type, const open_options& options,
            table& found, detail_kept kept = detail_kept::every_record);

/// Throws unless all its blocks are sound.
void verify_blocks(std::span<const std::byte> bytes, const root_type& type,
                   const open_options& options);

}  // namespace ferry::detail
