// Medians and how sure they are. Plain numbers only; every function requires at least one value.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace counters::analysis {

/// With fewer values, not even their whole range holds the median 95 times in 100.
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
/// The same about 0, in place of their median.
double deviation_from_zero(std::vector<double> values);

// How far from 0 a value of these distributions lies, either way, with a chance of `alpha`.
double normal_bound(double alpha);
double student_bound(double alpha, double degrees_of_freedom);

/// A 95% interval of the median. From kFewestForRankInterval values on it comes from their ranks
/// and assumes no distribution. Below, it assumes log-normal values. One value gives none.
std::optional<Interval> median_interval(std::vector<double> values);

}  // namespace counters::analysis
