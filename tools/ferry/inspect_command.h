#pragma once

#include <CLI/CLI.hpp>
#include <memory>
#include <string>

#include "tools/ferry/inspect.h"

namespace ferry::tool {

/// Adds `ferry inspect`.
inline void add_inspect_command(CLI::App& app) {
  auto path = std::make_shared<std::string>();
  auto options = std::make_shared<inspect_options>();
  auto* inspect = app.add_subcommand("inspect", "Show what a file from ferry::save holds");
  inspect->footer(
      "Without a member path, this shows the file's types and how many bytes each member takes. A "
      "member path reads as in C++, from the root: 'points[7].xyz'. The root itself is '.'.");
  inspect->add_option("file", *path, "The saved file")->type_name("FILE")->required();
  inspect->add_option("member", options->member, "Show the values here")->type_name("PATH");
  auto* json = inspect->add_flag("--json", options->json, "Write JSON, with every value");
  inspect->add_option("--limit", options->limit, "Show this many elements of an array")
      ->check(CLI::NonNegativeNumber.description(""))
      ->capture_default_str()
      ->excludes(json);
  inspect->add_option("--depth", options->depth, "Show this many levels")
      ->check(CLI::Range(1, 100).description(""))
      ->capture_default_str()
      ->excludes(json);
  inspect->callback([path, options] { run_inspect(*path, *options); });
}

}  // namespace ferry::tool
