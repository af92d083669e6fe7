#include "profile/explain.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "profile/assembly/assembly.hpp"
#include "profile/recording/warnings.hpp"

namespace counters::profile {
namespace {

constexpr std::size_t kSearchedFunctions = 12;  // For the hottest loop.
constexpr std::uint64_t kFewestSamplesAnExecution = 10;

Row sum_of(std::string name, std::span<const Row> rows, std::size_t sides) {
  Row sum{std::move(name), std::vector<Row::Side>(sides)};
  for (const Row& row : rows) {
    for (std::size_t side = 0; side < sides; ++side)
      sum.sides[side].cost_samples.add(row.sides[side].cost_samples);
  }
  return sum;
}

class Figures {
 public:
  Figures(const Recording& recording, const Row& total)
      : is_exact_(recording.is_exact()), rounds_(recording.sides.front().size()) {
    for (const Row::Side& side : total.sides) totals_.push_back(mean(side));
  }

  /// Rows are listed by this, largest first.
  std::tuple<bool, double, double> rank(const Row& row) const {
    const double first = mean(row.sides.front());
    return {row.is_wanted, std::abs(mean(row.sides.back()) - first), first};
  }

  v1::Profile::Function function(const Row& row) const {
    v1::Profile::Function function;
    function.set_name(row.name);
    for (std::size_t side = 0; side < row.sides.size(); ++side)
      *function.add_costs() = cost(row.sides[side], totals_[side]);
    if (row.sides.size() == 1 || (!function.costs(0).has_value() && !function.costs(1).has_value()))
      return function;
    const Estimate change =
        estimate_difference(row.sides[0].cost_samples, row.sides[1].cost_samples, rounds_);
    function.set_difference(change.mean);
    if (!is_exact_) function.set_difference_error(change.error);
    return function;
  }

 private:
  double mean(const Row::Side& side) const { return estimate(side.cost_samples, rounds_).mean; }

  v1::Profile::Cost cost(const Row::Side& side, double total) const {
    v1::Profile::Cost cost;
    if (!is_exact_) cost.set_samples(side.cost_samples.samples);
    if (is_exact_ || side.cost_samples.samples > 0) {
      const Estimate spent = estimate(side.cost_samples, rounds_);
      cost.set_value(spent.mean);
      if (total > 0) cost.set_share(spent.mean / total);
      if (!is_exact_) cost.set_error(spent.error);
    }
    if (side.instances > 0) {
      cost.set_instances(side.instances);
      cost.set_code_bytes(side.bytes);
    }
    cost.mutable_merged()->Add(side.merged.begin(), side.merged.end());
    cost.mutable_modules()->Add(side.modules.begin(), side.modules.end());
    return cost;
  }

  bool is_exact_;
  std::size_t rounds_;
  std::vector<double> totals_;
};

/// `listed` are the rows of the profile's functions.
void add_assembly(const std::vector<std::vector<FunctionCost>>& sides, std::span<const Row> listed,
                  const Options& options, v1::Profile& profile) {
  const bool is_exact = profile.source() == v1::SIMULATED;
  std::vector<std::vector<const FunctionCost*>> hottest(sides.size());
  std::vector<const FunctionCost*> needed;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    for (const FunctionCost& function_cost : sides[side]) {
      if (hottest[side].size() < kSearchedFunctions && is_wanted(*function_cost.function, options))
        needed.push_back(hottest[side].emplace_back(&function_cost));
    }
    for (const Row& row : listed) {
      if (is_exact) std::ranges::copy(row.sides[side].function_costs, std::back_inserter(needed));
    }
  }
  const Disassembly disassembly(needed, is_exact);
  for (int side = 0; side < profile.sides_size(); ++side) {
    disassembly.show_loop(hottest[side], profile.total().costs(side).value(),
                          *profile.mutable_sides(side));
    for (int row = 0; is_exact && row < profile.functions_size(); ++row) {
      disassembly.count_stack_accesses(listed[row].sides[side].function_costs,
                                       *profile.mutable_functions(row)->mutable_costs(side));
    }
  }
}

void warn_of_sampling(const v1::Profile::Side& side, std::uint64_t samples, v1::Profile& profile) {
  if (side.lost_samples() > 0) {
    warn(profile, "samples-lost",
         fmt::format("{} lost {} samples beside the {} that were kept, as they were not read in "
                     "time, so its costs are too low; leave counterctl a free CPU",
                     side.name(), side.lost_samples(), samples));
  }
  if (side.throttles() > 0) {
    warn(profile, "sampling-throttled",
         fmt::format("the kernel suspended the sampling of {} {} times, so its costs are too low; "
                     "raise kernel.perf_event_max_sample_rate",
                     side.name(), side.throttles()));
  }
  if (samples < kFewestSamplesAnExecution * side.executions()) {
    warn(profile, "too-short",
         fmt::format("{} gave under {} samples an execution, so its costs are too low and its "
                     "start is missed; give it more work, or use --simulate",
                     side.name(), kFewestSamplesAnExecution));
  }
}

void add_warnings(const Modules& modules, const Options& options, v1::Profile& profile) {
  for (int side = 0; side < profile.sides_size() && profile.source() != v1::SIMULATED; ++side)
    warn_of_sampling(profile.sides(side), profile.total().costs(side).samples(), profile);
  for (const auto& [path, module] : modules) {
    if (module.is_file() && module.machine() == EM_NONE)
      warn(profile, "unreadable-module", path + " is gone or unreadable, so it has no names");
  }
  if (profile.functions().empty() && !options.function.empty()) {
    warn(profile, "no-such-function",
         fmt::format("no function with a cost has '{}' in its name; it may have been inlined",
                     options.function));
  }
}

}  // namespace

v1::Profile explain(const Recording& recording, const Options& options) {
  Modules modules;
  std::vector<std::vector<FunctionCost>> sides;
  sides.reserve(recording.sides.size());
  for (const std::vector<Execution>& executions : recording.sides)
    sides.push_back(find_function_costs(executions, recording.is_exact(), modules));
  std::vector<Row> rows = make_rows(sides, options);
  const Row total = sum_of("(total)", rows, sides.size());
  const Figures figures(recording, total);
  std::ranges::stable_sort(rows, std::greater(), [&](const Row& row) { return figures.rank(row); });
  const std::size_t count =
      std::min<std::size_t>(options.limit, std::ranges::count_if(rows, &Row::is_wanted));
  const std::span<const Row> listed = std::span(rows).first(count);
  const std::span<const Row> rest = std::span(rows).subspan(count);

  v1::Profile profile = recording.outline;
  for (const Row& row : listed) *profile.add_functions() = figures.function(row);
  if (!rest.empty()) {
    const std::string name = fmt::format("({} other{})", rest.size(), rest.size() > 1 ? "s" : "");
    *profile.mutable_rest() = figures.function(sum_of(name, rest, sides.size()));
  }
  *profile.mutable_total() = figures.function(total);
  if (options.shows_assembly) add_assembly(sides, listed, options, profile);
  add_warnings(modules, options, profile);
  return profile;
}

}  // namespace counters::profile
