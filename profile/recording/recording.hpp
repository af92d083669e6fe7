// Executes commands and notes at which addresses they spend, by sampling or by simulation. Names
// are left to explain.hpp.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "counters/v1/profile.pb.h"
#include "engine/command_plan.hpp"
#include "engine/command_run.hpp"

namespace counters::profile {

/// Samples or instructions by file, then by position: a sample's is an offset in the file, and an
/// instruction's an address as the symbols give it. Code in no file has a name in brackets.
using Tally = std::map<std::string, std::map<std::uint64_t, std::uint64_t>>;

struct Execution {
  double weight = 1;  ///< The cost that one of the tally stands for.
  Tally tally;
};

struct Recording {
  v1::Profile outline;                        ///< The metric, the sides and the warnings.
  std::vector<std::vector<Execution>> sides;  ///< Equally many; those of one index are a round.

  bool is_exact() const { return outline.source() == v1::SIMULATED; }
};

/// Pins the calling thread. Throws Failure or engine::CommandFailure.
Recording record(const engine::CommandPlan& plan, const engine::Place& place,
                 const engine::CommandSetting& setting, const engine::ProgressSink& progress);

}  // namespace counters::profile
