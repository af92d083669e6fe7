// Medians and their confidence intervals, on plain numbers. Every function requires at least one
// value.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace counters::analysis {

/// With fewer values than this, even their whole range is not a 95% interval for the median.
inline constexpr std::size_t kFewestForRankInterval = 6;

struct Interval {
  double low = 0, high = 0;
};

/// Interpolates between neighbours; `share` is from 0 to 1.
double quantile(std::vector<double> values, double share);
double median(std::vector<double> values);
double mean(std::span<const double> values);

/// The median absolute deviation, scaled to equal the standard deviation of normal data.
double robust_deviation(std::vector<double> values);
/// As robust_deviation(), but measures the deviations from 0 instead of from the median.
double deviation_from_zero(std::vector<double> values);

// Two-sided critical values: the distance from 0 that a normal or Student's t variable exceeds with
// probability `alpha`.
double normal_bound(double alpha);
double student_bound(double alpha, double degrees_of_freedom);

/// A 95% confidence interval for the median. With at least kFewestForRankInterval values it comes
/// from their ranks and assumes no distribution. With fewer it assumes log-normal values. Empty for
/// a single value.
std::optional<Interval> median_interval(std::vector<double> values);

}  // namespace counters::analysis
