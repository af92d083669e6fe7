// Finds evidence of outside disturbance in the kernel's accounting of one execution. Delays that
// the command may have caused itself are left out: its threads, children, sleeps and I/O are part
// of what is measured.
#pragma once

#include <optional>

#include "counters/v1/run.pb.h"
#include "engine/launcher/launcher_wire.hpp"

namespace counters::engine {

/// The user and system time of all the command's processes.
double cpu_ns_of(const launcher::Outcome& outcome);

struct CommandClocks {
  std::optional<double> task_clock_ns;  ///< Unlike CPU time, this includes hypervisor steal time.
  /// CPU time spent on the command's behalf, such as draining its pipes.
  double helper_cpu_ns = 0;
};

/// Sets the preemptions, the time off the CPU, and whether the command slept.
void add_scheduling_evidence(const launcher::Outcome& outcome, const CommandClocks& clocks,
                             v1::Evidence& evidence);

}  // namespace counters::engine
