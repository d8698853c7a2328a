#include "bench/harness/fresh_process.h"

#include <unistd.h>

#include <array>
#include <cstdio>
#include <print>
#include <vector>

#include "bench/harness/median.h"

namespace bench {

void measure_in_fresh_processes(meter& meter, const std::string& name, int count) {
  const std::string command = "/proc/" + std::to_string(getpid()) + "/exe --child='" + name + "'";
  std::vector<double> values(count);
  std::array<char, 16> unit{};
  for (double& value : values) {
    FILE* child = popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor): our own text
    meter.expect(child != nullptr, "a new process could not be started");
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): report_to_parent wrote it
    const bool answered = std::fscanf(child, "%lg %15s", &value, unit.data()) >= 1;
    meter.expect(pclose(child) == 0 && answered, "it failed in a new process");
  }
  meter.record(median(values), unit.data());
}

void report_to_parent(const meter& meter) { std::println("{} {}", *meter.result(), meter.unit()); }

}  // namespace bench
