#include "analysis/change_points.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/median.hpp"

namespace counters::analysis {
namespace {

/// The chance of a change in a flat series, were its noise normal.
constexpr double kFlatAlpha = 0.02;

/// Means and residuals of any stretch, in constant time.
class Stretches {
 public:
  explicit Stretches(const std::vector<double>& values) : sums_(1), squares_(1) {
    for (const double value : values) {
      sums_.push_back(sums_.back() + value - values.front());
      squares_.push_back(squares_.back() + std::pow(value - values.front(), 2));
    }
  }
  std::size_t size() const { return sums_.size() - 1; }
  double mean(std::size_t from, std::size_t to) const {
    return (sums_[to] - sums_[from]) / static_cast<double>(to - from);
  }
  double residual(std::size_t from, std::size_t to) const {
    return std::max(0.0,
                    squares_[to] - squares_[from] - mean(from, to) * (sums_[to] - sums_[from]));
  }

 private:
  std::vector<double> sums_, squares_;
};

/// From neighbours, so that steps hardly count.
double noise_of(const std::vector<double>& values) {
  std::vector<double> steps;
  for (std::size_t index = 1; index < values.size(); ++index) {
    steps.push_back(values[index] - values[index - 1]);
  }
  return deviation_from_zero(steps) / std::sqrt(2);
}

/// In deviations. Few values give a poor estimate of the noise, worth about a third of their
/// number.
double outlier_bound(std::size_t values) {
  return std::max(4.0, student_bound(kFlatAlpha / 10, static_cast<double>(values) / 3));
}

std::vector<double> without_outliers(const std::vector<double>& values, double far) {
  std::vector<double> cleaned = values;
  for (std::size_t index = 0; index < values.size(); ++index) {
    const auto near = values.begin() + std::clamp<std::ptrdiff_t>(std::ptrdiff_t(index) - 1, 0,
                                                                  std::ssize(values) - 3);
    const double usual = median({near, near + 3});
    if (std::abs(values[index] - usual) > far) cleaned[index] = usual;
  }
  return cleaned;
}

/// The bounds of the levels that fit best when each costs `penalty`, from 0 to the size.
std::vector<std::size_t> partition(const Stretches& series, double penalty, std::size_t shortest) {
  std::vector<double> cost(series.size() + 1, INFINITY);
  std::vector<std::size_t> start(series.size() + 1);
  cost[0] = 0;
  for (std::size_t to = shortest; to <= series.size(); ++to) {
    for (std::size_t from = 0; from + shortest <= to; ++from) {
      const double total = cost[from] + series.residual(from, to) + penalty;
      if (total >= cost[to]) continue;
      cost[to] = total;
      start[to] = from;
    }
  }
  std::vector<std::size_t> bounds{series.size()};
  while (bounds.back() > 0) bounds.push_back(start[bounds.back()]);
  std::reverse(bounds.begin(), bounds.end());
  return bounds;
}

/// Removes the weakest bound if it could be chance, or is within the margin.
bool remove_weakest(const Stretches& series, double margin, bool is_exact,
                    std::vector<std::size_t>& bounds) {
  if (bounds.size() == 2) return false;
  double residual = 0;
  for (std::size_t level = 1; level < bounds.size(); ++level) {
    residual += series.residual(bounds[level - 1], bounds[level]);
  }
  const double freedom = std::max(1.0, double(series.size()) - double(bounds.size() - 1));
  const double alpha = kFlatAlpha / double(series.size() - 1);
  const double needed = (is_exact ? normal_bound(alpha) : student_bound(alpha, freedom)) *
                        std::sqrt(residual / freedom);
  std::size_t weakest = 0;
  double least_strength = 1;
  for (std::size_t at = 1; at + 1 < bounds.size(); ++at) {
    const double step =
        series.mean(bounds[at], bounds[at + 1]) - series.mean(bounds[at - 1], bounds[at]);
    const double error = std::sqrt(1 / double(bounds[at] - bounds[at - 1]) +
                                   1 / double(bounds[at + 1] - bounds[at]));
    const double strength = std::abs(step) / std::max(needed * error, margin);
    if (strength > least_strength) continue;
    least_strength = strength;
    weakest = at;
  }
  if (weakest > 0) bounds.erase(bounds.begin() + std::ptrdiff_t(weakest));
  return weakest > 0;
}

}  // namespace

Levels find_levels(const std::vector<double>& values, const ChangeRule& rule) {
  constexpr double kRounding = 1e-6;
  if (values.size() < (rule.is_exact ? 2 : 4)) return {};
  // Either way, a difference is then a share.
  std::vector<double> scaled = values;
  const auto [lowest, highest] = std::ranges::minmax(values);
  if (lowest == highest) return {};
  for (double& value : scaled) {
    value = lowest > 0 ? std::log(value) : value / std::max(highest, -lowest);
  }
  const double margin = std::max(std::log1p(rule.margin), kRounding);
  const double noise = std::max(rule.is_exact ? 0 : noise_of(scaled), margin / 8);
  const double far = outlier_bound(values.size()) * noise;
  const Stretches series(rule.is_exact ? scaled : without_outliers(scaled, far));
  std::vector<std::size_t> bounds =
      partition(series, 2 * std::log(static_cast<double>(values.size())) * noise * noise,
                rule.is_exact ? 1 : 2);
  while (remove_weakest(series, margin, rule.is_exact, bounds)) continue;

  Levels levels{{bounds.begin() + 1, bounds.end() - 1}};
  const std::vector<double> level(scaled.begin() + std::ptrdiff_t(bounds[bounds.size() - 2]),
                                  scaled.end() - 1);
  levels.latest_stands_apart =
      level.size() >= 3 && std::abs(scaled.back() - median(level)) > std::max(far, margin);
  return levels;
}

}  // namespace counters::analysis
