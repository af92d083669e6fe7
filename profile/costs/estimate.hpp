// A cost per execution, and how far sampling leaves it in doubt.
#pragma once

#include <cstdint>
#include <map>

namespace counters::profile {

/// What one row gathered on one side.
struct Spending {
  void add(std::size_t round, std::uint64_t count, double weight);
  void add(const Spending& other);

  std::map<std::size_t, double> by_round;  ///< Without the rounds in which it had nothing.
  std::uint64_t samples = 0;
  double squared_weights = 0;
};

struct Estimate {
  double mean = 0;
  double error = 0;  ///< Half the width of a 95% interval.
};

/// The error is the larger of what the rounds' spread and the number of samples give.
Estimate estimate(const Spending& spending, std::size_t rounds);
/// Of `changed` less `base`, round by round.
Estimate estimate_difference(const Spending& base, Spending changed, std::size_t rounds);

}  // namespace counters::profile
