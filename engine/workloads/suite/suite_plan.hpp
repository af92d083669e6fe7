// A suite: benchmarks that are measured in turn, as one run.
#pragma once

#include <vector>

#include "engine/workloads/command/command_plan.hpp"

namespace counters::engine {

inline constexpr int kMaxSuiteCommands = 2000;

struct SuitePlan final : Workload {
  /// Throws an INVALID Failure that names the benchmark.
  explicit SuitePlan(v1::RunSpec request);

  std::vector<v1::Case> cases() const override;
  /// If one benchmark fails, the run fails, but the other benchmarks are still measured and keep
  /// their figures.
  v1::Run measure(HeldCores& cores, const CommandSetting& setting,
                  const ProgressSink& progress) const override;

  std::vector<CommandPlan> benchmarks;
};

}  // namespace counters::engine
