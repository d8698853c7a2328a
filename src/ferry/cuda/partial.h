#pragma once

#include <ferry/cuda/passage.h>
#include <ferry/cuda/picks.h>
#include <ferry/pack/plan.h>

// Transfers of some values of an arena whose links stay as they are.

namespace ferry::detail {

/// Changes the picked members on the device, and no other byte but padding.
void send_picks(passage& link, const plan& from, const picks& chosen, arena_ends ends);

/// Reads the picked members back, and may resize arrays of plain values. It checks and allocates
/// first: after an error the host objects are as they were.
void read_picks(passage& link, const plan& from, picks chosen, arena_ends ends);

}  // namespace ferry::detail
