// Counts a command's instructions with Valgrind's Callgrind, children included, each exactly once.
// docs/simulate.md says how.
#pragma once

#include <optional>
#include <string>

#include "engine/process/launcher.hpp"
#include "engine/simulation/simulation_result.hpp"

namespace counters::engine {

struct SimulationOptions {
  bool ignores_failure = false;
  bool by_address = false;
  std::optional<std::string> region;  ///< Count only within the libcounters region of this path.
  /// How the command really ended. If it ends otherwise under Valgrind, it has done other work.
  const Launcher::Execution* real = nullptr;
};

/// One execution. Throws only if the run is stopped or the system fails.
Simulation simulate(Launcher& launcher, const Launch& launch, const SimulationOptions& options);

}  // namespace counters::engine
