// From a request for commands to what will be executed. Nothing here touches a file that it names.
#pragma once

#include <string>
#include <vector>

#include "engine/sampling/executor.hpp"
#include "engine/workloads/workload.hpp"

namespace counters::engine {

inline constexpr int kMaxCommands = 64;
/// The default time for sampling one command.
inline constexpr std::chrono::seconds kCommandBudget{2};

/// From `pipe`, `null` or the name of a file. Throws an INVALID Failure for an empty one.
void set_output(const std::string& choice, v1::CommandSpec& workload);

struct CommandPlan final : Workload {
  /// Throws an INVALID Failure that says what is wrong. It is one of `benchmarks` in its run.
  explicit CommandPlan(v1::RunSpec request, std::uint32_t benchmarks = 1);

  /// One for each command.
  std::vector<v1::Case> cases() const override;
  /// A command that is missing or fails gives a FAILED run without figures, and so does a stop or a
  /// lost lease, with the code STOPPED.
  v1::Run measure(HeldCores& cores, const CommandSetting& setting,
                  const ProgressSink& progress) const override;

  /// For commands that are no harness. Throws an INVALID Failure if the request needs one.
  void refuse_harness_options() const;
  /// The warm-up and the samples to take, with a new seed each time.
  Schedule schedule() const;

  std::uint32_t suite_size;
  /// The complaint about a deciding metric that only a harness could report.
  std::optional<std::string> unknown_metric;
  std::string events;  ///< It always has task-clock, and the event that decides a comparison.
  std::uint32_t most_rounds = 0;  ///< So that the run's result stays a bounded size.
};

}  // namespace counters::engine
