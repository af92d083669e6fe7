#include "profile/costs/estimate.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/statistics/median.hpp"

namespace counters::profile {
namespace {

constexpr double kNormalQuantile = 1.96;

}  // namespace

void CostSamples::add(std::size_t round, std::uint64_t count, double weight) {
  by_round[round] += static_cast<double>(count) * weight;
  samples += count;
  squared_weights += static_cast<double>(count) * weight * weight;
}

void CostSamples::add(const CostSamples& other) {
  for (const auto& [round, cost] : other.by_round) by_round[round] += cost;
  samples += other.samples;
  squared_weights += other.squared_weights;
}

Estimate estimate(const CostSamples& cost_samples, std::size_t rounds) {
  const auto count = static_cast<double>(rounds);
  double sum = 0;
  for (const auto& [round, cost] : cost_samples.by_round) sum += cost;
  const double mean = sum / count;
  double squares = static_cast<double>(rounds - cost_samples.by_round.size()) * mean * mean;
  for (const auto& [round, cost] : cost_samples.by_round) squares += (cost - mean) * (cost - mean);
  const double by_samples = kNormalQuantile * std::sqrt(cost_samples.squared_weights) / count;
  if (rounds < 2) return {mean, by_samples};
  const double by_spread =
      analysis::student_bound(0.05, count - 1) * std::sqrt(squares / (count - 1) / count);
  return {mean, std::max(by_samples, by_spread)};
}

Estimate estimate_difference(const CostSamples& base, CostSamples changed, std::size_t rounds) {
  CostSamples negated = base;
  for (auto& [round, cost] : negated.by_round) cost = -cost;
  changed.add(negated);
  return estimate(changed, rounds);
}

}  // namespace counters::profile
