// Whether a pass ended as the command really does.
#pragma once

#include "engine/simulation/simulation.hpp"

namespace counters::engine {

/// A child's failure may not show in the status, but then in errors that the real one did not
/// write.
bool has_gone_wrong(const Launcher::Execution& pass, const SimulationOptions& options);
/// Such as "under Valgrind it exited with status 1, and wrote: ...".
std::string describe_ending(const char* tool, const Launcher::Execution& pass);

}  // namespace counters::engine
