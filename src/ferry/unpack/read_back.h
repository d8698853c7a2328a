#pragma once

#include <ferry/pack/plan.h>
#include <ferry/verify/verify.h>
#include <ferry/walk/table.h>

#include <cstddef>
#include <cstdint>
#include <span>

namespace ferry::detail {

/// Makes `roots` what an arena written from `from` now holds. `bytes` is the whole arena, though
/// only its download range need be fresh, and its scratch part is not read. It checks and allocates
/// first: after an error the host objects are as they were.
void read_back(const plan& from, std::span<const std::byte> bytes, std::span<const root> roots,
               std::uintptr_t device_address = 0);

/// The same for an arena from elsewhere, which it verifies. Every member is written, whatever its
/// direction or constness.
void read_whole(std::span<const std::byte> bytes, const root& into, const open_options& options);

}  // namespace ferry::detail
