#include "analysis/diff/drift.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/statistics/change_points.hpp"
#include "analysis/statistics/median.hpp"
#include "proto/runs.hpp"

namespace counters::analysis {
namespace {

/// Drift has heavier tails than its model, so even a single row gets less than kDiffAlpha.
constexpr double kSingleRowAlpha = 0.01;
/// The drift that is assumed for brief runs without a history.
constexpr double kBriefFloor = 0.25;

double alpha_among(std::size_t rows) {
  return std::min(kSingleRowAlpha,
                  kDiffAlpha / static_cast<double>(std::max<std::size_t>(rows, 1)));
}

double slowdown_by_waiting(const v1::Case& of) {
  std::vector<double> shares;
  for (const v1::Sample& sample : of.samples()) {
    if (!sample.has_set_aside()) shares.push_back(sample.evidence().off_cpu_share());
  }
  const double share = shares.empty() ? 0 : median(shares);
  return share > 0 ? -std::log1p(-std::min(share, 0.99)) : 0;
}

/// Numbers the runs so that the code may have changed between any two of different numbers. A level
/// that lasts is the code's, unless the program stayed the same. Those that come and go are the
/// machine's. Where it only seems the same, a step is the machine's if it is no larger than drift
/// is assumed to be anyway.
std::vector<int> versions_of(const std::vector<PastRun>& runs) {
  constexpr std::size_t kLasting = 3;
  std::vector<double> values(runs.size());
  std::ranges::transform(runs, values.begin(), &PastRun::value);
  std::vector<std::size_t> bounds = find_levels(values, {}).changes;
  bounds.insert(bounds.begin(), 0);
  bounds.push_back(runs.size());
  const auto level = [&](std::size_t first, std::size_t last) {
    return median({values.begin() + std::ptrdiff_t(first), values.begin() + std::ptrdiff_t(last)});
  };
  std::vector<int> versions(runs.size());
  for (std::size_t index = 1; index < runs.size(); ++index) {
    const auto at = std::ranges::find(bounds, index);
    const bool lasts =
        at != bounds.end() && index - at[-1] >= kLasting && at[1] - index >= kLasting;
    const bool is_new =
        lasts &&
        (runs[index].program != runs[index - 1].program ||
         (!runs[index].is_sure && std::abs(std::log(level(index, at[1]) / level(at[-1], index))) >
                                      std::log1p(kBriefFloor)));
    versions[index] = versions[index - 1] + (is_new ? 1 : 0);
  }
  return versions;
}

/// `steps` are the logarithms of ratios between some of `runs`.
double bound_of_steps(const std::vector<double>& steps, std::size_t runs, double freedom,
                      std::size_t rows) {
  // The tail counts, but one outlier is in two steps of every `runs`, and is not to set it.
  const double tail = std::clamp(2.0 / static_cast<double>(runs - 2), 0.1, 0.5);
  const double deviation =
      std::max(deviation_from_zero(steps), quantile(steps, 1 - tail) / normal_bound(tail));
  return deviation * student_bound(alpha_among(rows), freedom);
}

}  // namespace

Nature nature_of(const std::string& name, const v1::Metric& metric) {
  if (metric.exact()) return Nature::kExact;
  if (!traits_of(without_modifier(name)).is_steady) return Nature::kDrifting;
  return metric.source() == v1::TRACED ? Nature::kExact : Nature::kSteady;
}

double relative_spread(const std::vector<double>& values) {
  constexpr double kNormalQuartileRange = 1.349;
  const double middle = std::abs(median(values));
  // The quartiles see a second mode that holds less than half of the values.
  const double by_quartiles =
      (quantile(values, 0.75) - quantile(values, 0.25)) / kNormalQuartileRange;
  return middle > 0 ? std::max(robust_deviation(values), by_quartiles) / middle : 0;
}

std::optional<LearnedDrift> learned_drift(const std::vector<PastRun>& runs, double distance,
                                          std::size_t rows) {
  if (runs.size() < kFewestRunsForDrift || std::ranges::min(runs, {}, &PastRun::value).value <= 0) {
    return std::nullopt;
  }
  const std::vector<int> versions = versions_of(runs);
  std::vector<double> gaps;
  for (std::size_t index = 1; index < runs.size(); ++index) {
    gaps.push_back(runs[index].seconds - runs[index - 1].seconds);
  }
  const double reach = std::max(distance, median(gaps));
  std::vector<double> near, far;
  for (std::size_t second = 1; second < runs.size(); ++second) {
    for (std::size_t first = 0; first < second; ++first) {
      const bool is_same = runs[first].is_sure && runs[first].program == runs[second].program;
      if (versions[first] != versions[second] && !is_same) continue;
      const double gap = runs[second].seconds - runs[first].seconds;
      const double step = std::abs(std::log(runs[second].value / runs[first].value));
      if (first + 1 == second) near.push_back(step);
      if (gap >= distance / 2 && gap <= 2 * reach) far.push_back(step);
    }
  }
  // Robust estimates are about half as efficient as the usual one.
  const double freedom = static_cast<double>(near.size()) / 2;
  LearnedDrift learned{bound_of_steps(near, near.size() + 1, freedom, rows),
                       far.size() >= kFewestRunsForDrift / 2};
  if (!learned.covers_distance) return learned;
  // Steps that overlap in time share the machine's slow movements, so they count as fewer.
  const double spans = reach > 0 ? (runs.back().seconds - runs.front().seconds) / reach : freedom;
  // Steps across one shift of the machine are all alike, and a scale made of them overshoots.
  const double most = std::ranges::max(far) + learned.allowance;
  learned.allowance =
      std::clamp(bound_of_steps(far, runs.size(), std::min(freedom, 4 + 2 * spans), rows),
                 learned.allowance, most);
  return learned;
}

double assumed_drift(double spread, double seconds, std::size_t rows) {
  constexpr double kSpreads = 3;
  constexpr double kBriefSeconds = 2, kLongSeconds = 10, kLongFloor = 0.10;
  // Samples that cover seconds show the machine's wandering in their spread. Brief ones miss it.
  const double covered =
      std::log(std::clamp(seconds, kBriefSeconds, kLongSeconds) / kBriefSeconds) /
      std::log(kLongSeconds / kBriefSeconds);
  const double floor = std::log1p(std::lerp(kBriefFloor, kLongFloor, covered));
  return std::max(floor, std::log1p(kSpreads * spread)) * normal_bound(alpha_among(rows)) /
         normal_bound(kSingleRowAlpha);
}

double seconds_covered(const v1::Case& of) {
  const auto& packed = metric_of(of, kWallTime).values();
  double nanoseconds = std::accumulate(packed.begin(), packed.end(), 0.0);
  for (const v1::Sample& sample : of.samples()) {
    const auto time = sample.values().find(kWallTime);
    if (time != sample.values().end()) nanoseconds += time->second * std::max(sample.calls(), 1U);
  }
  return nanoseconds / 1e9;
}

double slowdown_by_evidence(const v1::Case& base, const v1::Case& changed) {
  const double before = metric_of(base, kFrequency).median();
  const double after = metric_of(changed, kFrequency).median();
  return (before > 0 && after > 0 ? std::log(before / after) : 0) + slowdown_by_waiting(changed) -
         slowdown_by_waiting(base);
}

}  // namespace counters::analysis
