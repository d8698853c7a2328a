#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>

namespace bench {

/// What a benchmark measures with. If it measures several variants, the lowest result counts.
class meter {
 public:
  /// Each measurement takes samples for about `budget`. With none, it takes one.
  explicit meter(std::chrono::duration<double> budget) : budget_(budget) {}

  /// Takes the median time of `step`, after a warm-up. `prepare` runs before each step, untimed.
  void time(const std::function<void()>& step, const std::function<void()>& prepare = {});

  /// Likewise for a step that returns its own time in seconds, as from CUDA events.
  void sample(const std::function<double()>& step);

  /// Records one result. Without a unit it is a time in seconds.
  void record(double value, std::string unit = {});

  /// Throws unless the data that was produced is `right`. A benchmark that checks nothing fails.
  void expect(bool right, const char* what = "the data is wrong");

  std::optional<double> result() const { return result_; }
  const std::string& unit() const { return unit_; }
  bool checked() const { return checked_; }

 private:
  std::chrono::duration<double> budget_;
  std::optional<double> result_;
  std::string unit_;
  bool checked_ = false;
};

/// How long one call of `step` takes.
double seconds_of(const std::function<void()>& step);

}  // namespace bench
