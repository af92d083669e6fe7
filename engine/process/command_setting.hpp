// The settings of a run that come from its client, such as the environment and where output goes.
#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "base/quantities.hpp"
#include "engine/progress.hpp"

namespace counters::engine {

/// What executing commands needs besides the RunSpec. None of it is stored with the spec.
struct CommandSetting {
  std::vector<std::string> environment;  ///< NAME=VALUE.
  std::string run_id;
  /// A socket that is held open until the commands' last process is gone. If its peer closes it,
  /// the commands are killed.
  int lease = -1;
  /// The descriptor for the commands' standard output; they then share this process's standard
  /// error. If -1, both streams go to pipes.
  int output = -1;
  std::stop_token stop;
  Nanoseconds lease_duration = std::chrono::years(100);
  /// A descriptor that captures only the commands' standard output. It overrides `output`, and
  /// standard error goes to a pipe.
  int capture = -1;
  /// From the lease: how each case was executed in its latest run. Has one entry per case, or none.
  std::vector<v1::Conditions> earlier;
  PartSink on_part;  ///< Called with the results of each benchmark or size as it finishes.
  /// Whether to wait for a steady clock. False if another benchmark has just kept the core busy.
  bool checks_clock = true;
  /// The result only guides a search and is never shown, so two simulations that agree are enough
  /// to call a count exact.
  bool only_steers = false;
};

}  // namespace counters::engine
