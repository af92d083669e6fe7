#include "analysis/statistics/change_points.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/statistics/median.hpp"
#include "analysis/statistics/reshuffling.hpp"

namespace counters::analysis {
namespace {

/// The chance of falsely finding a change in a flat series with normal noise.
constexpr double kFlatAlpha = 0.02;
/// A step by this factor, about a doubling, is too large to need a significance test.
constexpr double kGrossStep = 1.8;

/// Prefix sums, which give the mean and the residual sum of squares of any range in constant time.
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

/// Estimates the standard deviation of the noise from the differences between neighbouring values,
/// so that changes of level hardly affect it.
double noise_of(const std::vector<double>& values) {
  std::vector<double> steps;
  for (std::size_t index = 1; index < values.size(); ++index) {
    steps.push_back(values[index] - values[index - 1]);
  }
  return deviation_from_zero(steps) / std::sqrt(2);
}

/// The number of standard deviations beyond which a value is an outlier. A short series gives a
/// poor estimate of the noise, so Student's t gets only a third as many degrees of freedom as there
/// are values.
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

/// Splits the series into the levels that minimise the squared residuals plus `penalty` for each
/// level. Returns the boundaries of the levels, including 0 and the size of the series.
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

/// Removes the boundary with the weakest step, if that step could be chance or is within the
/// margin. Returns whether a boundary was removed.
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

/// Each value less the median of its level.
std::vector<double> residuals_of(const std::vector<double>& values,
                                 std::vector<std::size_t> bounds) {
  std::vector<double> residuals = values;
  bounds.push_back(values.size());
  auto first = residuals.begin();
  for (const std::size_t bound : bounds) {
    const auto last = residuals.begin() + std::ptrdiff_t(bound);
    const double level = median({first, last});
    for (; first != last; ++first) *first -= level;
  }
  return residuals;
}

/// Leaves out the changes between levels that differ by no more than the margin.
void remove_small(const std::vector<double>& values, double margin,
                  std::vector<std::size_t>& changes) {
  const auto at = [&](std::size_t index) { return values.begin() + std::ptrdiff_t(index); };
  for (std::size_t index = 0; index < changes.size();) {
    const auto first = at(index == 0 ? 0 : changes[index - 1]);
    const auto last = index + 1 < changes.size() ? at(changes[index + 1]) : values.end();
    const auto cut = at(changes[index]);
    if (std::abs(median({first, cut}) - median({cut, last})) > margin) {
      ++index;
    } else {
      changes.erase(changes.begin() + std::ptrdiff_t(index));
    }
  }
}

/// Splits the residuals into the two clusters that fit best. The clusters count as two modes if the
/// spread of each is small compared with the gap between them.
std::optional<SecondMode> find_second_mode(std::vector<double> residuals, double margin) {
  constexpr std::size_t kFewest = 3;
  constexpr double kDeviationsApart = 8;
  std::ranges::sort(residuals);
  const Stretches sorted(residuals);
  const std::size_t size = residuals.size();
  const auto misfit = [&](std::size_t cut) {
    return sorted.residual(0, cut) + sorted.residual(cut, size);
  };
  std::size_t best = 1;
  for (std::size_t cut = 2; cut < size; ++cut) best = misfit(cut) < misfit(best) ? cut : best;
  const std::size_t count = std::min(best, size - best);
  const double gap = sorted.mean(best, size) - sorted.mean(0, best);
  const double spread = std::sqrt(std::max(sorted.residual(0, best) / double(best),
                                           sorted.residual(best, size) / double(size - best)));
  if (count < kFewest || gap <= std::max(margin, kDeviationsApart * spread)) return std::nullopt;
  return SecondMode{count, std::exp(count == size - best ? gap : -gap)};
}

}  // namespace

Levels find_levels(const std::vector<double>& values, const ChangeRule& rule) {
  constexpr double kRounding = 1e-6;
  if (values.size() < (rule.is_exact ? 2 : 4)) return {};
  // Take logarithms, or divide by the largest magnitude if some values are not positive. Either
  // way, a difference between scaled values is a relative change.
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
  if (!rule.is_exact) {
    const double gross = lowest > 0 ? std::log(kGrossStep) : 1 - 1 / kGrossStep;
    levels.changes = confirm_changes(scaled, levels.changes, far, gross);
    remove_small(scaled, margin, levels.changes);
    if (lowest > 0)
      levels.second_mode = find_second_mode(residuals_of(scaled, levels.changes), margin);
  }
  const std::vector<double> level(
      scaled.begin() + std::ptrdiff_t(levels.changes.empty() ? 0 : levels.changes.back()),
      scaled.end() - 1);
  if (level.size() < 3) return levels;
  const double offset = scaled.back() - median(level);
  const bool is_in_second_mode =
      levels.second_mode && std::abs(offset - std::log(levels.second_mode->ratio)) <= far;
  levels.latest_stands_apart = std::abs(offset) > std::max(far, margin) && !is_in_second_mode;
  return levels;
}

}  // namespace counters::analysis
