// The part of a verdict that is about the mean. A program that is slow only now and then leaves the
// typical execution as it was. docs/method.md states the rule.
#pragma once

#include <functional>

#include "analysis/statistics/median.hpp"
#include "counters/v1/run.pb.h"

namespace counters::analysis {

struct Pair {
  double base = 0, changed = 0;
};

/// The values that a mean is taken over, by round: those of all samples, since a long execution is
/// more likely to be disturbed. One that was set aside counts without the time that it lost.
std::vector<std::pair<std::uint32_t, double>> values_for_mean(const v1::Case& of,
                                                              const std::string& metric);

/// Costly executions that are rarer than this share may be absent from so many executions.
double missed_share(std::size_t executions);

// These set the row's `means`, and revise the verdict that it has for the typical execution.
// `margin` is the user's, without any floor.

/// `alpha` bounds the chance of a false alarm, however often the pairs are looked at.
void judge_paired_means(const std::vector<Pair>& pairs, double alpha, double margin,
                        v1::Comparison::Row& row);

struct SeparateMeans {
  std::vector<double> base, changed;  ///< In the order of their execution.
  double alpha = 0;
  /// From the means' error to how far their interval reaches, both as logarithms of ratios.
  std::function<double(double)> reach;
};
void judge_separate_means(const SeparateMeans& sides, double margin, v1::Comparison::Row& row);

/// The interval of the means as shares by which the new side is worse. Requires `means`.
Interval worsening_of_means(const v1::Comparison::Row& row);

}  // namespace counters::analysis
