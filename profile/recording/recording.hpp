// Executes commands and notes at which addresses they spend, by sampling or by simulation. Names
// are left to explain.hpp.
#pragma once

#include <vector>

#include "counters/v1/profile.pb.h"
#include "engine/workloads/command/command_plan.hpp"
#include "profile/recording/tally.hpp"

namespace counters::profile {

struct Recording {
  v1::Profile outline;                        ///< The metric, the sides and the warnings.
  std::vector<std::vector<Execution>> sides;  ///< Equally many; those of one index are a round.

  bool is_exact() const { return outline.source() == v1::SIMULATED; }
};

/// Pins the calling thread meanwhile. Throws Failure.
Recording record(const engine::CommandPlan& plan, const engine::Place& place,
                 const engine::CommandSetting& setting, const engine::ProgressSink& progress);

}  // namespace counters::profile
