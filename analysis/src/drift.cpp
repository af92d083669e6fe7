#include "analysis/drift.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/change_points.hpp"
#include "analysis/median.hpp"
#include "proto/runs.hpp"

namespace counters::analysis {
namespace {

/// Drift has heavier tails than its model, so even a single row gets less than kDiffAlpha.
constexpr double kSingleRowAlpha = 0.01;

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

/// A level that lasts is the code's. Those that come and go are the machine's.
std::vector<double> steps_within_levels(const std::vector<double>& medians) {
  constexpr std::size_t kLasting = 3;
  std::vector<std::size_t> bounds = find_levels(medians, {}).changes;
  bounds.insert(bounds.begin(), 0);
  bounds.push_back(medians.size());
  std::vector<double> steps;
  for (std::size_t index = 1; index < medians.size(); ++index) {
    const auto at = std::ranges::find(bounds, index);
    if (at != bounds.end() && index - at[-1] >= kLasting && at[1] - index >= kLasting) continue;
    steps.push_back(std::abs(std::log(medians[index] / medians[index - 1])));
  }
  return steps;
}

}  // namespace

Nature nature_of(const std::string& name, const v1::Metric& metric) {
  constexpr std::string_view kSteady[] = {"instructions", "branches", "branch-instructions",
                                          "page-faults",  "faults",   "minor-faults",
                                          kCalls,         kMaxRss,    "B/op",
                                          "allocs/op"};
  if (metric.exact()) return Nature::kExact;
  const std::string event = name.substr(0, name.find(':'));
  if (std::ranges::count(kSteady, event) == 0) return Nature::kDrifting;
  return metric.source() == v1::TRACED || metric.source() == v1::SIMULATED ? Nature::kExact
                                                                           : Nature::kSteady;
}

double relative_spread(const std::vector<double>& values) {
  constexpr double kNormalQuartileRange = 1.349;
  const double middle = std::abs(median(values));
  // The quartiles see a second mode that holds less than half of the values.
  const double by_quartiles =
      (quantile(values, 0.75) - quantile(values, 0.25)) / kNormalQuartileRange;
  return middle > 0 ? std::max(robust_deviation(values), by_quartiles) / middle : 0;
}

std::optional<double> learned_drift(const std::vector<double>& medians, std::size_t rows) {
  if (medians.size() < kFewestRunsForDrift || std::ranges::min(medians) <= 0) return std::nullopt;
  const std::vector<double> steps = steps_within_levels(medians);
  // The tail counts, but one outlier makes two steps and is not to set it.
  const double tail = std::clamp(2.0 / static_cast<double>(steps.size() - 1), 0.1, 0.5);
  const double deviation =
      std::max(deviation_from_zero(steps), quantile(steps, 1 - tail) / normal_bound(tail));
  // Robust estimates are about half as efficient as the usual one.
  return deviation * student_bound(alpha_among(rows), static_cast<double>(steps.size()) / 2);
}

double assumed_drift(double spread, double seconds, std::size_t rows) {
  constexpr double kSpreads = 3;
  constexpr double kBriefSeconds = 2, kBriefFloor = 0.25, kLongSeconds = 10, kLongFloor = 0.10;
  // Samples that cover seconds show the machine's wandering in their spread. Brief ones miss it.
  const double covered =
      std::log(std::clamp(seconds, kBriefSeconds, kLongSeconds) / kBriefSeconds) /
      std::log(kLongSeconds / kBriefSeconds);
  const double floor = std::log1p(std::lerp(kBriefFloor, kLongFloor, covered));
  return std::max(floor, std::log1p(kSpreads * spread)) * normal_bound(alpha_among(rows)) /
         normal_bound(kSingleRowAlpha);
}

double seconds_covered(const v1::Case& of) {
  double nanoseconds = 0;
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
