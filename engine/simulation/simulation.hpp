// Counts the instructions of one execution of a command, children included, without a PMU.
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
  /// How the command really ended. If it ends otherwise under a tool, it has done other work.
  const Launcher::Execution* real = nullptr;
  /// For Valgrind: count only within the libcounters region of this path.
  std::optional<std::string> region;
  /// For the translator: after this long the pass is taken to hang, and is killed.
  std::optional<Nanoseconds> patience;
};

/// Whether it is installed, and the environment does not ask for Valgrind in its place.
bool can_translate(const std::vector<std::string>& environment);

// Each makes one pass. They throw only if the run is stopped or the system fails.
Simulation simulate_with_translator(Launcher& launcher, const Launch& launch,
                                    const SimulationOptions& options);
Simulation simulate_with_valgrind(Launcher& launcher, const Launch& launch,
                                  const SimulationOptions& options);

}  // namespace counters::engine
