#include "engine/workloads/suite/suite_plan.hpp"

#include <algorithm>

#include "base/failure.hpp"

namespace counters::engine {

SuitePlan::SuitePlan(v1::RunSpec request) : Workload(std::move(request)) {
  auto& parts = *spec.mutable_suite()->mutable_benchmarks();
  const int sides = std::max(spec.suite().sides_size(), 1);
  if (parts.empty() || parts.size() > kMaxSuiteCommands / sides) {
    throw Failure(Failure::kInvalid, "a suite has 1 to {} commands, over all its sides",
                  kMaxSuiteCommands);
  }
  for (v1::RunSpec& part : parts) {
    const std::string name = part.command().benchmark();
    *part.mutable_placement() = spec.placement();
    part.set_strict(spec.strict());
    try {
      if (part.command().commands_size() != sides) {
        throw Failure(Failure::kInvalid, "it needs a command for each of the suite's sides");
      }
      part = benchmarks.emplace_back(part, parts.size()).spec;
    } catch (const Failure& failure) {
      throw Failure(failure.code(), "benchmark {}: {}", name, failure.what());
    }
  }
  *spec.mutable_placement() = parts[0].placement();
}

std::vector<v1::Case> SuitePlan::cases() const {
  std::vector<v1::Case> named;
  for (const CommandPlan& benchmark : benchmarks) {
    std::ranges::move(benchmark.cases(), std::back_inserter(named));
  }
  return named;
}

}  // namespace counters::engine
