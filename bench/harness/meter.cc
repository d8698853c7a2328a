#include "bench/harness/meter.h"

#include <stdexcept>
#include <utility>
#include <vector>

#include "bench/harness/median.h"

namespace bench {

using std::chrono::steady_clock;

double seconds_of(const std::function<void()>& step) {
  const auto start = steady_clock::now();
  step();
  return std::chrono::duration<double>(steady_clock::now() - start).count();
}

void meter::time(const std::function<void()>& step, const std::function<void()>& prepare) {
  // Reading the clock takes tens of nanoseconds, so short steps are timed many at once.
  constexpr double shortest_sample = 2e-6;
  int repeats = 1;
  sample([&] {
    if (prepare) prepare();
    const double seconds = seconds_of([&] {
      for (int i = 0; i != repeats; ++i) step();
    });
    const double each = seconds / repeats;
    if (!prepare && seconds < shortest_sample) repeats *= 2;
    return each;
  });
}

void meter::sample(const std::function<double()>& step) {
  auto start = steady_clock::now();
  const auto within = [&](double budgets) {
    return steady_clock::now() - start < budgets * budget_;
  };
  std::vector<double> samples{step()};
  if (budget_.count() > 0) {
    while (within(0.2)) step();
    samples.clear();
    start = steady_clock::now();
    // Slow steps may overrun the budget, since a median needs a few samples.
    while (within(1) || samples.size() < 3 || (samples.size() < 9 && within(3))) {
      samples.push_back(step());
    }
  }
  record(median(std::move(samples)));
}

void meter::record(double value, std::string unit) {
  result_ = std::min(value, result_.value_or(value));
  unit_ = std::move(unit);
}

void meter::expect(bool right, const char* what) {
  if (!right) throw std::runtime_error(what);
  checked_ = true;
}

}  // namespace bench
