// From pairs of values to a verdict. Plain numbers only.
#pragma once

#include <vector>

#include "counters/v1/run.pb.h"

namespace counters::analysis {

/// The chance that a comparison's deciding intervals, taken together, ever miss.
inline constexpr double kComparisonAlpha = 0.002;

struct Pair {
  double base = 0, changed = 0;
};

struct Rule {
  double alpha = kComparisonAlpha;
  double margin = 0.01;
  double floor = 0;  ///< A smaller difference, in the values' unit, does not count either.
  bool higher_is_better = false;
};

/// Sets the row's figures, verdict and reason. Requires at least one pair, of values from 0 up.
void judge_pairs(const std::vector<Pair>& pairs, const Rule& rule, v1::Comparison::Row& row);

/// Whether the judged row is worse by more than `limit`, a share.
v1::Comparison::Gate gate_of(const v1::Comparison::Row& row, double limit);

}  // namespace counters::analysis
