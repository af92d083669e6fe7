// Medians and targets, as both benchmarks report them.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <string_view>
#include <vector>

namespace overhead {

/// Requires at least one value.
inline double quantile(std::vector<double> values, double fraction) {
  std::sort(values.begin(), values.end());
  return values[static_cast<std::size_t>(fraction * static_cast<double>(values.size() - 1))];
}

inline double median(const std::vector<double>& values) { return quantile(values, 0.5); }

/// Prints a line on the target, and returns whether it was met.
inline bool check_target(std::string_view what, double value, double limit) {
  const bool is_met = value <= limit;
  fmt::print("{}: {:.4g}, at most {:.4g}: {}\n", what, value, limit, is_met ? "met" : "MISSED");
  return is_met;
}

/// 0 if `benchmark` met its targets, 1 if it missed one, 2 if it could not measure.
inline int exit_status_of(bool (*benchmark)()) {
  try {
    return benchmark() ? 0 : 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "cannot measure: {}\n", error.what());
    return 2;
  }
}

}  // namespace overhead
