#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

namespace examples {

/// A command-line argument, and the variable that holds its default and receives its value.
struct Flag {
  std::string name;  ///< "--size" for an option, "file" for a positional argument.
  std::variant<int*, std::string*> value;  ///< A number must be from `least` to `most`.
  std::string help;
  int least = 1;
  int most = 100'000'000;
};

/// The `main` of an example. Parses `flags` and --cpu, says where the work will run, and calls
/// `body` with whether that is a GPU. Prints any exception, and returns the exit status.
int run(int argc, char** argv, const std::string& description, const std::vector<Flag>& flags,
        const std::function<void(bool gpu)>& body);

/// Prints that `what` agrees with the reference result, or throws if it does not.
void check(bool agrees, const std::string& what);

}  // namespace examples
