// Change-point detection: finds where a series of numbers moved to another level.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace counters::analysis {

struct ChangeRule {
  double margin = 0.01;   ///< A relative step smaller than this is not a change.
  bool is_exact = false;  ///< The values have no outliers, so a single value can form a level.
};

/// A cluster of values at a common distance from their level, occurring throughout the series.
struct SecondMode {
  std::size_t count = 0;
  double ratio = 1;  ///< The ratio of these values to their level.
};

struct Levels {
  std::vector<std::size_t> changes;  ///< The index at which each level but the first begins.
  bool latest_stands_apart = false;
  std::optional<SecondMode> second_mode;
};

/// Finds the levels of `values` by the rule in docs/history.md. Takes quadratic time.
Levels find_levels(const std::vector<double>& values, const ChangeRule& rule);

}  // namespace counters::analysis
