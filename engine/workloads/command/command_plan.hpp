// From a request for commands to what will be executed. Nothing here touches a file that it names.
#pragma once

#include <string>
#include <vector>

#include "counters/v1/run.pb.h"

namespace counters::engine {

inline constexpr int kMaxCommands = 64;
inline constexpr int kMaxSuiteCommands = 2000;

/// The list of events to open. It always has task-clock. Throws an INVALID Failure.
std::string complete_events(const v1::RunSpec& spec);

/// From `pipe`, `null` or the name of a file. Throws an INVALID Failure for an empty one.
void set_output(const std::string& choice, v1::CommandSpec& workload);

struct CommandPlan {
  /// Throws an INVALID Failure that says what is wrong. It is one of `suite_size` in its run.
  explicit CommandPlan(v1::RunSpec request, std::uint32_t suite_size = 1);

  /// A named case for each command, with nothing measured.
  std::vector<v1::Case> cases() const;

  v1::RunSpec spec;    ///< The request with its defaults and displays spelled out.
  std::string events;  ///< It always has task-clock, and the event that decides a comparison.
  std::uint32_t most_rounds = 0;  ///< So that the run's result stays a bounded size.
};

struct SuitePlan {
  /// Throws an INVALID Failure that names the benchmark.
  explicit SuitePlan(v1::RunSpec request);

  std::vector<v1::Case> cases() const;

  v1::RunSpec spec;
  std::vector<CommandPlan> benchmarks;
};

}  // namespace counters::engine
