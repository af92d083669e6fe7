// Counts a command's instructions with Valgrind's Callgrind, children included, each exactly once.
// docs/simulate.md says how.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "engine/launcher.hpp"

namespace counters::engine {

struct SimulationOptions {
  bool ignores_failure = false;
  bool by_address = false;
  std::optional<std::string> region;  ///< Count only within the libcounters region of this path.
  /// How the command really ended. If it ends otherwise under Valgrind, it has done other work.
  const Launcher::Execution* real = nullptr;
};

struct Simulation {
  std::optional<std::string> obstacle;  ///< Why there is no count, and the remedy.
  std::uint64_t instructions = 0;
  /// By the path of each ELF file, then by the address within it as its symbols give it. Code that
  /// is in no file's text has the empty path, and its address in the process.
  std::map<std::string, std::map<std::uint64_t, std::uint64_t>> by_address;
};

/// One execution. Throws only if the run is stopped or the system fails.
Simulation simulate(Launcher& launcher, const Launch& launch, const SimulationOptions& options);

}  // namespace counters::engine
