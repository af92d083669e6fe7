#include "profile/costs/figures.hpp"

#include <cmath>

namespace counters::profile {

SideCosts costs_of(const Row& row, CostSamples Row::Side::*kind) {
  SideCosts costs;
  for (std::size_t side = 0; side < row.sides.size(); ++side)
    costs.at(side) = row.sides[side].*kind;
  return costs;
}

Figures::Figures(const Recording& recording, const SideCosts& sums, std::size_t comparisons)
    : is_exact_(recording.is_exact()),
      is_repeated_(recording.rounds() > 1),
      sides_(recording.sides.size()),
      of_costs_(recording.rounds()),
      of_differences_(recording.rounds(), comparisons),
      sums_{sums[0].sum(), sums[1].sum()} {}

std::pair<double, double> Figures::rank(const SideCosts& costs) const {
  return {std::abs(costs[sides_ - 1].sum() - costs[0].sum()), costs[0].sum()};
}

v1::Profile::Function Figures::function(const std::string& name, const SideCosts& costs) const {
  v1::Profile::Function function;
  function.set_name(name);
  for (std::size_t side = 0; side < sides_; ++side) {
    v1::Profile::Cost& cost = *function.add_costs();
    if (!is_exact_) cost.set_samples(costs[side].samples);
    if (!is_exact_ && costs[side].is_empty()) continue;
    const Estimate spent = of_costs_.estimate(costs[side]);
    cost.set_value(spent.mean);
    if (sums_[side] > 0) cost.set_share(costs[side].sum() / sums_[side]);
    if (!is_exact_ && (costs[side].squared_weights > 0 || is_repeated_))
      cost.set_error(spent.error);
  }
  if (sides_ == 1 || (!function.costs(0).has_value() && !function.costs(1).has_value()))
    return function;
  const Estimate change = of_differences_.difference(costs[0], costs[1]);
  function.set_difference(change.mean);
  if (!is_exact_) function.set_difference_error(change.error);
  return function;
}

v1::Profile::Function Figures::function(const Row& row) const {
  v1::Profile::Function own = function(row.name, costs_of(row));
  const v1::Profile::Function all = function(row.name, costs_of(row, &Row::Side::inclusive));
  if (row.is_inlined) own.set_inlined(true);
  if (all.has_difference_error()) {
    own.set_inclusive_difference(all.difference());
    own.set_inclusive_difference_error(all.difference_error());
  }
  for (int index = 0; index < own.costs_size(); ++index) {
    const Row::Side& side = row.sides[index];
    v1::Profile::Cost& cost = *own.mutable_costs(index);
    if (!is_exact_ && all.costs(index).has_value()) {
      cost.set_inclusive(all.costs(index).value());
      if (all.costs(index).has_error()) cost.set_inclusive_error(all.costs(index).error());
      cost.set_inclusive_share(all.costs(index).share());
    }
    if (side.instances > 0) {
      cost.set_instances(side.instances);
      cost.set_code_bytes(side.bytes);
    }
    cost.mutable_merged()->Add(side.merged.begin(), side.merged.end());
    cost.mutable_modules()->Add(side.modules.begin(), side.modules.end());
  }
  return own;
}

v1::Profile::Function Figures::path(const NamedStack& stack, const std::deque<Row>& rows) const {
  v1::Profile::Function path = function(rows[stack.frames.back()].name, stack.costs);
  for (const RowId frame : stack.frames) path.add_path(rows[frame].name);
  return path;
}

}  // namespace counters::profile
