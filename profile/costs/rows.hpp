// Gathers costs by function, and matches the functions of two sides.
#pragma once

#include <set>

#include "profile/costs/estimate.hpp"
#include "profile/options.hpp"
#include "profile/recording/recording.hpp"
#include "profile/symbols/module.hpp"

namespace counters::profile {

using Modules = std::map<std::string, Module>;  ///< By path.

/// The cost of one function that was executed on one side.
struct FunctionCost {
  const Module* module = nullptr;
  const Function* function = nullptr;
  CostSamples cost_samples;
  std::map<std::uint64_t, double> by_address;  ///< Cost per execution, as is `cost`.
  double cost = 0;
};

/// The cost of each executed function, highest first. Adds the files that it encounters to
/// `modules`.
std::vector<FunctionCost> find_function_costs(const std::vector<Execution>& executions,
                                              bool is_exact, Modules& modules);

struct Row {
  struct Side {
    std::vector<const FunctionCost*> function_costs;
    CostSamples cost_samples;
    std::uint32_t instances = 0;
    std::uint64_t bytes = 0;
    std::set<std::string> merged, modules;
  };
  std::string name;
  std::vector<Side> sides;
  bool is_wanted = false;  ///< Whether it matches Options::function.
};

/// The rows point into `sides`.
std::vector<Row> make_rows(const std::vector<std::vector<FunctionCost>>& sides,
                           const Options& options);

/// Whether one of the function's names contains Options::function.
bool is_wanted(const Function& function, const Options& options);

}  // namespace counters::profile
