// A test and an interval for the centre of paired differences that stay valid however often they
// are looked at, and whenever sampling stops. docs/method.md gives the rule and its assumptions.
#pragma once

#include <cstddef>
#include <vector>

#include "analysis/statistics/median.hpp"

namespace counters::analysis {

class SequentialTest {
 public:
  /// `differences` must be in the order in which they were measured.
  explicit SequentialTest(std::vector<double> differences);

  /// The estimated centre, which lies within every interval(). Requires at least one difference.
  double estimate() const;
  /// A confidence sequence: the probability that it ever misses the true centre is at most `alpha`.
  /// The bounds are infinite until there are enough differences.
  Interval interval(double alpha) const;
  /// The two-sided p-value for the hypothesis that the centre is 0.
  double p() const;

  /// The fewest differences that can give a finite interval, which is when they all agree.
  static std::size_t fewest(double alpha);

 private:
  double score(std::size_t index, double centre) const;
  double wealth(double centre, double direction) const;

  std::vector<double> differences_;
  /// The scale of each score, computed from earlier differences only.
  std::vector<double> scales_;
};

}  // namespace counters::analysis
