#include "profile/estimate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/statistics/median.hpp"

namespace counters::profile {
namespace {

constexpr double kErrorRate = 0.05;

double& batch_of(std::vector<double>& by_batch, std::size_t round) {
  const std::size_t batch = round % CostSamples::kBatches;
  if (by_batch.size() <= batch) by_batch.resize(batch + 1);
  return by_batch[batch];
}

/// A measured time has no sampling error. It is given that of samples this far apart, so that a few
/// executions that agree by chance show no difference. With one execution there is no spread
/// either.
constexpr double kMeasuredStepNs = 10e3;
constexpr double kSingleMeasuredStepNs = 1e6;

double variance_of_sum(const CostSamples& cost, double step_ns = kMeasuredStepNs) {
  return cost.squared_weights + cost.measured_ns * step_ns;
}

}  // namespace

void CostSamples::add(std::size_t round, std::uint64_t count, double weight) {
  batch_of(by_batch, round) += static_cast<double>(count) * weight;
  samples += count;
  squared_weights += static_cast<double>(count) * weight * weight;
}

void CostSamples::add_time(std::size_t round, double ns) {
  batch_of(by_batch, round) += ns;
  measured_ns += ns;
}

void CostSamples::add(const CostSamples& other) {
  if (by_batch.size() < other.by_batch.size()) by_batch.resize(other.by_batch.size());
  for (std::size_t batch = 0; batch < other.by_batch.size(); ++batch)
    by_batch[batch] += other.by_batch[batch];
  samples += other.samples;
  squared_weights += other.squared_weights;
  measured_ns += other.measured_ns;
}

double CostSamples::sum() const { return std::accumulate(by_batch.begin(), by_batch.end(), 0.0); }

Estimator::Estimator(std::size_t rounds, std::size_t comparisons)
    : rounds_(rounds), batches_(std::min(rounds, CostSamples::kBatches)) {
  const double rate = kErrorRate / static_cast<double>(comparisons);
  normal_bound_ = analysis::normal_bound(rate);
  student_bound_ = batches_ > 1 ? analysis::student_bound(rate, double(batches_ - 1)) : 0;
}

Estimate Estimator::estimate(const CostSamples& cost) const {
  const auto rounds = static_cast<double>(rounds_);
  const double mean = cost.sum() / rounds;
  if (batches_ < 2)
    return {mean, normal_bound_ * std::sqrt(variance_of_sum(cost, kSingleMeasuredStepNs))};
  const double by_samples = normal_bound_ * std::sqrt(variance_of_sum(cost)) / rounds;
  double squares = 0;
  for (std::size_t batch = 0; batch < batches_; ++batch) {
    const std::size_t members = (rounds_ - batch + batches_ - 1) / batches_;
    const double sum = batch < cost.by_batch.size() ? cost.by_batch[batch] : 0;
    squares += std::pow(sum - mean * double(members), 2) / double(members);
  }
  return {mean, std::max(by_samples,
                         student_bound_ * std::sqrt(squares / double(batches_ - 1) / rounds))};
}

Estimate Estimator::difference(const CostSamples& base, const CostSamples& changed) const {
  CostSamples difference = base;
  for (double& cost : difference.by_batch) cost = -cost;
  difference.add(changed);
  return estimate(difference);
}

// Samples that all fall on one side lie as many errors from 0 as the root of their number, and with
// kFewestComparisons an interval reaches further than the root of 8.
bool is_worth_comparing(const CostSamples& base, const CostSamples& changed) {
  constexpr double kMostHarmless = 8;
  return std::pow(base.sum() + changed.sum(), 2) >
         kMostHarmless * (variance_of_sum(base) + variance_of_sum(changed));
}

}  // namespace counters::profile
