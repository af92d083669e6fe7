// A cost per execution, and how far sampling leaves it in doubt.
#pragma once

#include <cstdint>
#include <map>

namespace counters::profile {

/// What one row gathered on one side.
struct CostSamples {
  void add(std::size_t round, std::uint64_t count, double weight);
  void add(const CostSamples& other);

  std::map<std::size_t, double> by_round;  ///< Without the rounds in which it had nothing.
  std::uint64_t samples = 0;
  double squared_weights = 0;
};

struct Estimate {
  double mean = 0;
  double error = 0;  ///< Half the width of a 95% interval.
};

/// The error is the larger of what the rounds' spread and the number of samples give.
Estimate estimate(const CostSamples& cost_samples, std::size_t rounds);
/// Of `changed` less `base`, round by round.
Estimate estimate_difference(const CostSamples& base, CostSamples changed, std::size_t rounds);

}  // namespace counters::profile
