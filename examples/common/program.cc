#include "examples/common/program.h"

#include <cuda_runtime_api.h>
#include <ferry/cuda/check.h>
#include <ferry/cuda/device.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <print>
#include <stdexcept>
#include <string_view>

namespace examples {
namespace {

bool choose_gpu(bool cpu_wanted) {
  if (cpu_wanted || !ferry::has_device()) {
    std::println("{}: running the same accessor code on the CPU.",
                 cpu_wanted ? "As asked" : "No GPU");
    return false;
  }
  cudaDeviceProp device{};
  ferry::detail::check(cudaGetDeviceProperties(&device, 0), "asking for the GPU's name");
  std::println("Running on {}.", std::string_view(device.name));
  return true;
}

}  // namespace

int run(int argc, char** argv, const std::string& description, const std::vector<Flag>& flags,
        const std::function<void(bool gpu)>& body) {
  CLI::App app(description);
  for (const Flag& flag : flags) {
    const auto add = [&](auto* value) { return app.add_option(flag.name, *value, flag.help); };
    CLI::Option* option = std::visit(add, flag.value)->capture_default_str();
    if (std::holds_alternative<int*>(flag.value)) {
      option->check(CLI::Range(flag.least, flag.most).description(""));
    }
  }
  bool cpu_wanted = false;
  app.add_flag("--cpu", cpu_wanted, "Run on the CPU even if there is a GPU");
  CLI11_PARSE(app, argc, argv);

  try {
    // `bazel run` starts programs in its own folder, but paths are relative to the user's.
    if (const char* folder = std::getenv("BUILD_WORKING_DIRECTORY")) {
      std::filesystem::current_path(folder);
    }
    body(choose_gpu(cpu_wanted));
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::fflush(stdout);
    std::println(stderr, "error: {}", error.what());
    return EXIT_FAILURE;
  }
}

void check(bool agrees, const std::string& what) {
  if (!agrees) throw std::runtime_error(what + " differ from the CPU reference");
  std::println("Checked: {} match the CPU reference.", what);
}

}  // namespace examples
