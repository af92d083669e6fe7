// What an execution's accounting proves about the machine. Whatever the command may have caused
// itself is left out: its threads, children, sleeps and I/O are part of what is measured.
#pragma once

#include <optional>

#include "counters/v1/run.pb.h"
#include "engine/launcher/launcher_wire.hpp"

namespace counters::engine {

/// Of all its processes.
double cpu_ns_of(const launcher::Outcome& outcome);

struct CommandClocks {
  std::optional<double> task_clock_ns;  ///< Unlike CPU time, it includes what a hypervisor stole.
  double helper_cpu_ns = 0;             ///< What was done for the command, as emptying its pipes.
};

/// Sets the preemptions, the time off the CPU, and whether the command slept.
void add_scheduling_evidence(const launcher::Outcome& outcome, const CommandClocks& clocks,
                             v1::Evidence& evidence);

}  // namespace counters::engine
