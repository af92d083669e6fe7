// The formulas of the metrics that `--metrics` asks for, and the events that each needs.
#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace counters::engine {

using Counts = std::span<const double>;

struct Formula {
  std::string_view label;   ///< Of its group of events.
  std::string_view events;  ///< Raw codes are those of the kind of core that it is for.
  std::vector<std::string_view> metrics;
  /// From the counts of `events` to the values of `metrics`, with shares as fractions. Null if
  /// there is no formula.
  std::vector<double> (*compute)(Counts);
};

std::span<const Formula> formulas();

}  // namespace counters::engine
