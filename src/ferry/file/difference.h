#pragma once

#include <ferry/file/catalog.h>

#include <string>

namespace ferry::detail {

/// Says where the types of a file first differ from the program's, as in "Cloud.size is u32 in the
/// file, and u64 in this program". Their fingerprints are known to differ.
std::string first_difference(const catalog& file, const catalog& program);

}  // namespace ferry::detail
