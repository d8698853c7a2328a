#pragma once

#include <ferry/cuda/passage.h>
#include <ferry/pack/plan.h>

#include <cstddef>
#include <cstdint>
#include <span>

// Transfers through two small pinned buffers: the host works on one while the other is on the link.
// Each buffer has at most `wave_bytes`, or one element if that is larger.

namespace ferry::detail {

/// Writes the first `upload_end` bytes of an arena to the device.
void pack_in_waves(passage& link, const plan& from, std::byte* device, std::size_t wave_bytes);

void send_in_waves(passage& link, std::span<const std::byte> from, std::byte* device,
                   std::size_t wave_bytes, unsigned threads);

void fetch_in_waves(passage& link, std::span<std::byte> to, std::byte* device,
                    std::size_t wave_bytes, unsigned threads);

}  // namespace ferry::detail
