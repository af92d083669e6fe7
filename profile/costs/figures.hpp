// Puts costs into a Profile's messages, with their shares and errors.
#pragma once

#include "profile/costs/named_stacks.hpp"

namespace counters::profile {

class Figures {
 public:
  /// `sums` are those of all rows. Differences are corrected for so many `comparisons`.
  Figures(const Recording& recording, const SideCosts& sums, std::size_t comparisons);

  const Estimator& of_differences() const { return of_differences_; }

  v1::Profile::Function function(const std::string& name, const SideCosts& costs) const;
  v1::Profile::Function function(const Row& row) const;
  v1::Profile::Function path(const NamedStack& stack, const std::deque<Row>& rows) const;

  /// Rows are listed by this, largest first: by their difference, and then by their cost.
  std::pair<double, double> rank(const SideCosts& costs) const;

 private:
  bool is_exact_, is_repeated_;
  std::size_t sides_;
  Estimator of_costs_, of_differences_;
  std::array<double, 2> sums_;
};

/// The own or the inclusive costs of a row.
SideCosts costs_of(const Row& row, CostSamples Row::Side::*kind = &Row::Side::cost_samples);

}  // namespace counters::profile
