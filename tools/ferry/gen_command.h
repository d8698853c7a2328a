#pragma once

#include <CLI/CLI.hpp>
#include <memory>

#include "tools/ferry/gen.h"

namespace ferry::tool {

/// Adds `ferry gen`.
inline void add_gen_command(CLI::App& app) {
  auto options = std::make_shared<gen_options>();
  auto* gen = app.add_subcommand("gen", "Generate C++ headers from FlatBuffers schemas");
  gen->footer(
      "For each schema, and each file that it includes, this writes two headers. NAME_ferry.h has "
      "accessors that use a FlatBuffer in place, on the host and in kernels. NAME_ferry_objects.h "
      "describes the types of `flatc --cpp --gen-object-api` to ferry::upload.");
  gen->add_option("schema", options->schemas, "The .fbs files")->type_name("FILE")->required();
  gen->add_option("-I,--include", options->include_dirs, "Look for included schemas here too")
      ->type_name("DIR")
      ->allow_extra_args(false);
  gen->add_option("-o,--output", options->output_dir, "Write the headers here")
      ->type_name("DIR")
      ->required();
  gen->add_flag("--skip-includes", options->skip_includes, "Write no headers for included files");
  gen->callback([options] { run_gen(*options); });
}

}  // namespace ferry::tool
