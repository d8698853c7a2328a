// The `ferry` command. Each subcommand is a header, so that CLI11 is compiled only here.

#include <CLI/CLI.hpp>
#include <exception>
#include <iostream>

#include "tools/ferry/gen_command.h"
#include "tools/ferry/inspect_command.h"

int main(int argc, char** argv) {
  try {
    CLI::App app("Tools for Ferry, which moves nested C++ structs to the GPU and back.", "ferry");
    app.require_subcommand(1);
    ferry::tool::add_gen_command(app);
#ifndef FERRY_WITHOUT_INSPECT
    ferry::tool::add_inspect_command(app);
#endif
    CLI11_PARSE(app, argc, argv);
    return 0;
  } catch (const std::exception& failure) {
    std::cerr << "ferry: " << failure.what() << '\n';
    return 1;
  }
}
