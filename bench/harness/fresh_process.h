#pragma once

#include <string>

#include "bench/harness/meter.h"

namespace bench {

/// Runs the benchmark `name` in `count` new processes, and gives `meter` their median result.
void measure_in_fresh_processes(meter& meter, const std::string& name, int count);

/// Hands a result to the process that started this one.
void report_to_parent(const meter& meter);

}  // namespace bench
