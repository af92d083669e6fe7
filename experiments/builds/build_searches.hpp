// The two ways to choose builds: a matrix of settings, and a search for flags. Each returns the
// chosen builds and the spec of a run that measures them afresh.
#pragma once

#include "experiments/builds/builder.hpp"

namespace counters::experiments {

struct Candidates {
  std::vector<Product> products;
  v1::RunSpec spec;
};

/// Builds every combination of the settings.
Candidates build_matrix(Builder& builder, const Settings& settings, const Workshop& workshop);

/// Returns the builds with no flags, with a minimal subset that has the same effect as all flags
/// (if they have an effect), and with all flags. docs/builds.md describes the method. Throws a
/// WORKLOAD Failure if the program fails to build or run with no flags or with all of them.
Candidates search_flags(Builder& builder, const Values& fixed,
                        const std::vector<std::string>& flags, const Workshop& workshop);

}  // namespace counters::experiments
