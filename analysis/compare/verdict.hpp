// From pairs of values to a verdict. Plain numbers only.
#pragma once

#include <algorithm>
#include <vector>

#include "analysis/compare/means.hpp"

namespace counters::analysis {

/// The chance that a comparison's deciding intervals, taken together, ever miss.
inline constexpr double kComparisonAlpha = 0.002;

struct Rule {
  double alpha = kComparisonAlpha;
  double margin = 0.01;
  double floor =
      0;  ///< A smaller difference, in the values' unit, is no change, nor proof of none.
  bool higher_is_better = false;
};

/// Sets the row's figures, verdict and reason. Requires at least one pair, of values from 0 up.
/// The means are those of `all_pairs` if that is given, and else of `pairs`.
void judge_pairs(const std::vector<Pair>& pairs, const Rule& rule, v1::Comparison::Row& row,
                 const std::vector<Pair>& all_pairs = {});

/// Whether more pairs could add nothing about the typical execution of the judged row.
bool is_typical_decided(const v1::Comparison::Row& row, double margin);

/// Whether the typical execution has changed by more than `limit`, a share, but by less than the
/// row's floor. No number of pairs then decides about that limit.
bool is_under_floor(const v1::Comparison::Row& row, double limit);

/// The first of `from_gravest` that is among `values`, else the last.
template <typename Value>
Value gravest(const std::vector<Value>& values, std::initializer_list<Value> from_gravest) {
  return *std::find_first_of(from_gravest.begin(), from_gravest.end() - 1, values.begin(),
                             values.end());
}

v1::Comparison::Gate gravest_gate(const std::vector<v1::Comparison::Gate>& gates);

/// Whether the judged row is worse by more than `limit`, a share: typically or on average.
v1::Comparison::Gate gate_of(const v1::Comparison::Row& row, double limit);

}  // namespace counters::analysis
