// `ferry inspect`, on files whose checksum is right. What it calls JSON must be JSON.

#include <array>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/fuzz/input.h"
#include "tools/ferry/inspect.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const std::array<ferry::tool::inspect_options, 8> requests = {{
      {},
      {.member = {}, .json = true},
      {.member = ".", .limit = 2, .depth = 4},
      {.member = ".", .json = true},
      {.member = "list.next.previous", .json = true},
      {.member = "shape.id"},
      {.member = "cells[1].neighbour", .json = true},
      {.member = "@3[1]"},
  }};
  if (size == 0) return 0;

  // The last byte is free to choose the request, because sealing overwrites it.
  const auto& options = requests[data[size - 1] % requests.size()];
  fuzz::input input(data, size);
  std::ostringstream out;
  try {
    ferry::tool::inspect(input.sealed(), options, out);
  } catch (const ferry::error&) {
    return 0;
  }
  if (options.json && !nlohmann::json::accept(out.view())) std::abort();
  return 0;
}
