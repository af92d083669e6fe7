#include "analysis/evidence/tail.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/statistics/median.hpp"

namespace counters::analysis {

std::optional<v1::Tail> find_tail(const std::vector<double>& values, double usual, double unit) {
  constexpr double kDeviationsAbove = 4;
  constexpr double kLeastExcess = 0.1;
  constexpr double kLargestShare = 0.9;
  // The noise is read from below, where the tail cannot inflate it.
  std::vector<double> shortfalls, excesses;
  for (const double value : values) {
    if (value <= usual) shortfalls.push_back(usual - value);
  }
  if (shortfalls.empty() || unit <= 0) return std::nullopt;
  const double least =
      std::max(kDeviationsAbove * deviation_from_zero(shortfalls), kLeastExcess * unit);
  for (const double value : values) {
    if (value - usual > least) excesses.push_back(value - usual);
  }
  if (excesses.empty()) return std::nullopt;

  // Half of the extra cost comes from excesses up to `weighty`. Much smaller ones are other noise.
  std::ranges::sort(excesses);
  double left = std::accumulate(excesses.begin(), excesses.end(), 0.0) / 2;
  auto weighty = excesses.begin();
  while (weighty + 1 != excesses.end() && (left -= *weighty) > 0) ++weighty;
  excesses.erase(excesses.begin(), std::ranges::lower_bound(excesses, *weighty / 3));

  v1::Tail tail;
  tail.set_share(static_cast<double>(excesses.size()) / static_cast<double>(values.size()));
  tail.set_factor((usual + median(excesses)) / unit);
  if (tail.share() > kLargestShare || !std::isfinite(tail.factor())) return std::nullopt;
  return tail;
}

}  // namespace counters::analysis
