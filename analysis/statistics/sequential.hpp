// A test and an interval for the centre of paired differences that stay valid however often they
// are looked at, and whenever sampling stops. docs/method.md gives the rule and its assumptions.
#pragma once

#include <cstddef>
#include <vector>

#include "analysis/statistics/median.hpp"

namespace counters::analysis {

class SequentialTest {
 public:
  /// In the order in which they were measured.
  explicit SequentialTest(std::vector<double> differences);

  /// Requires at least one difference. It lies within every interval.
  double estimate() const;
  /// Misses the centre, at any time, with a chance of at most `alpha`. A bound is infinite until
  /// there are enough differences.
  Interval interval(double alpha) const;
  /// Two-sided, against a centre of 0.
  double p() const;

  /// With fewer differences than this, not even unanimous ones give a bound.
  static std::size_t fewest(double alpha);

 private:
  double score(std::size_t index, double centre) const;
  double wealth(double centre, double direction) const;

  std::vector<double> differences_;
  std::vector<double> scales_;  ///< Each from the differences before it alone.
};

}  // namespace counters::analysis
