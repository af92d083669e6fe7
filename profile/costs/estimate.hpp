// Estimates a cost per execution, and its sampling error.
#pragma once

#include <cstdint>
#include <map>

namespace counters::profile {

/// The weighted samples that one function or row received on one side, summed for each round.
struct CostSamples {
  void add(std::size_t round, std::uint64_t count, double weight);
  void add(const CostSamples& other);

  std::map<std::size_t, double> by_round;  ///< Omits the rounds without samples.
  std::uint64_t samples = 0;
  double squared_weights = 0;
};

struct Estimate {
  double mean = 0;
  double error = 0;  ///< Half the width of a 95% interval.
};

/// The mean cost per round. Its error is the larger of two estimates: one from the spread between
/// rounds, and one from the number of samples.
Estimate estimate(const CostSamples& cost_samples, std::size_t rounds);
/// Estimates `changed` minus `base`, paired by round.
Estimate estimate_difference(const CostSamples& base, CostSamples changed, std::size_t rounds);

}  // namespace counters::profile
