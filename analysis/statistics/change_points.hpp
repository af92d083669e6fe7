// Where a series of results moved to another level. Plain numbers only.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace counters::analysis {

struct ChangeRule {
  double margin = 0.01;   ///< A smaller step, as a share, is no change.
  bool is_exact = false;  ///< The values have no outliers, so one of them can make a level.
};

/// Values that lie together away from their level, scattered over the series.
struct SecondMode {
  std::size_t count = 0;
  double ratio = 1;  ///< To their level.
};

struct Levels {
  std::vector<std::size_t> changes;  ///< The index at which each level but the first begins.
  bool latest_stands_apart = false;
  std::optional<SecondMode> second_mode;
};

/// docs/history.md states the rule. It takes time in the square of the number of values.
Levels find_levels(const std::vector<double>& values, const ChangeRule& rule);

}  // namespace counters::analysis
