// The two ways to choose builds. Each ends with the run that is to measure its choice afresh.
#pragma once

#include "experiments/builds/builder.hpp"

namespace counters::experiments {

struct Candidates {
  std::vector<Product> products;
  v1::RunSpec spec;
};

/// Every combination of the settings.
Candidates build_matrix(Builder& builder, const Settings& settings, const Workshop& workshop);

/// No flag, a minimal subset that has the effect of all, and all. docs/builds.md has the method.
/// Throws a WORKLOAD Failure if it does not work with none or with all.
Candidates search_flags(Builder& builder, const Values& fixed,
                        const std::vector<std::string>& flags, const Workshop& workshop);

}  // namespace counters::experiments
