// One execution of a command, between two probes of the clock and with counters attached.
#pragma once

#include <functional>
#include <optional>

#include "counters/process.hpp"
#include "engine/process/launcher.hpp"

namespace counters::engine {

struct CountedExecution {
  Launcher::Execution execution;
  Reading reading;
  std::optional<double> before_hz, after_hz;
  double own_cpu_ns = 0;  ///< What this process used meanwhile, as for emptying the pipes.
  Nanoseconds whole{};    ///< With its --prepare, if the caller sets it.
};

/// Executes the command, and calls its argument with the process's id before the exec.
using Execute = std::function<Launcher::Execution(const std::function<void(pid_t)>&)>;

CountedExecution count_execution(ProcessCounter& counter, std::size_t pass, const Execute& execute);

/// The clock speed, the time off the CPU and the counters' coverage. `has_server` says that the
/// command may have waited for a process of its own set-up.
v1::Evidence evidence_of(const CountedExecution& counted, bool has_server);

}  // namespace counters::engine
