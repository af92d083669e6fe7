#include "analysis/statistics/median.hpp"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cassert>
#include <cmath>

namespace counters::analysis {
namespace {

constexpr double kTail = 0.025;

Interval rank_interval(const std::vector<double>& sorted) {
  // The number of values below the true median is binomial. Rounding the rank down keeps the
  // confidence level at 95% or more.
  const boost::math::binomial below(static_cast<double>(sorted.size()), 0.5);
  auto outside = static_cast<std::size_t>(boost::math::quantile(below, kTail));
  while (boost::math::cdf(below, static_cast<double>(outside + 1)) <= kTail) ++outside;
  return {sorted[outside], sorted[sorted.size() - 1 - outside]};
}

Interval student_interval(const std::vector<double>& sorted) {
  const bool in_logs = sorted.front() > 0;
  const auto count = static_cast<double>(sorted.size());
  double centre = 0;
  double squares = 0;
  for (const double value : sorted) centre += (in_logs ? std::log(value) : value) / count;
  for (const double value : sorted)
    squares += std::pow((in_logs ? std::log(value) : value) - centre, 2);
  const double half_width =
      student_bound(2 * kTail, count - 1) * std::sqrt(squares / (count - 1) / count);
  Interval interval{centre - half_width, centre + half_width};
  if (in_logs) interval = {std::exp(interval.low), std::exp(interval.high)};
  if (sorted.front() >= 0) interval.low = std::max(interval.low, 0.0);
  return {std::min(interval.low, sorted.front()), std::max(interval.high, sorted.back())};
}

}  // namespace

double quantile(std::vector<double> values, double share) {
  assert(!values.empty());
  const double position = share * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(position);
  std::nth_element(values.begin(), below, values.end());
  const double above =
      below + 1 == values.end() ? *below : *std::min_element(below + 1, values.end());
  return std::lerp(*below, above, position - std::floor(position));
}

// A running mean, so that equal values give exactly that value and no sum overflows.
double mean(std::span<const double> values) {
  double average = 0;
  double count = 0;
  for (const double value : values) {
    ++count;
    average += value / count - average / count;
  }
  return average;
}

double median(std::vector<double> values) { return quantile(std::move(values), 0.5); }

double robust_deviation(std::vector<double> values) {
  const double middle = median(values);
  for (double& value : values) value -= middle;
  return deviation_from_zero(std::move(values));
}

double deviation_from_zero(std::vector<double> values) {
  constexpr double kNormalScale = 1.4826;
  for (double& value : values) value = std::abs(value);
  return kNormalScale * median(std::move(values));
}

double normal_bound(double alpha) { return std::sqrt(2) * boost::math::erfc_inv(alpha); }

double student_bound(double alpha, double degrees_of_freedom) {
  // Boost computes in long double by default, which noticeably slows a large diff.
  using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  return -boost::math::quantile(
      boost::math::students_t_distribution<double, InDouble>(degrees_of_freedom), alpha / 2);
}

std::optional<Interval> median_interval(std::vector<double> values) {
  if (values.size() < 2) return std::nullopt;
  std::sort(values.begin(), values.end());
  if (values.front() == values.back()) return Interval{values.front(), values.back()};
  return values.size() < kFewestForRankInterval ? student_interval(values) : rank_interval(values);
}

}  // namespace counters::analysis
