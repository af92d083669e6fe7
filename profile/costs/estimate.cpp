#include "profile/costs/estimate.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/statistics/median.hpp"

namespace counters::profile {
namespace {

constexpr double kNormalQuantile = 1.96;

}  // namespace

void Spending::add(std::size_t round, std::uint64_t count, double weight) {
  by_round[round] += static_cast<double>(count) * weight;
  samples += count;
  squared_weights += static_cast<double>(count) * weight * weight;
}

void Spending::add(const Spending& other) {
  for (const auto& [round, cost] : other.by_round) by_round[round] += cost;
  samples += other.samples;
  squared_weights += other.squared_weights;
}

Estimate estimate(const Spending& spending, std::size_t rounds) {
  const auto count = static_cast<double>(rounds);
  double sum = 0;
  for (const auto& [round, cost] : spending.by_round) sum += cost;
  const double mean = sum / count;
  double squares = static_cast<double>(rounds - spending.by_round.size()) * mean * mean;
  for (const auto& [round, cost] : spending.by_round) squares += (cost - mean) * (cost - mean);
  const double by_samples = kNormalQuantile * std::sqrt(spending.squared_weights) / count;
  if (rounds < 2) return {mean, by_samples};
  const double by_spread =
      analysis::student_bound(0.05, count - 1) * std::sqrt(squares / (count - 1) / count);
  return {mean, std::max(by_samples, by_spread)};
}

Estimate estimate_difference(const Spending& base, Spending changed, std::size_t rounds) {
  Spending negated = base;
  for (auto& [round, cost] : negated.by_round) cost = -cost;
  changed.add(negated);
  return estimate(changed, rounds);
}

}  // namespace counters::profile
