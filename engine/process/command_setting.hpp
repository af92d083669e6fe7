// The surroundings of a run that belong to its client, such as the environment and the output.
#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "base/quantities.hpp"
#include "engine/progress.hpp"

namespace counters::engine {

/// What commands need that is never stored.
struct CommandSetting {
  std::vector<std::string> environment;  ///< NAME=VALUE.
  std::string run_id;
  /// A socket that is held open until the commands' last process is gone. Its end ends them.
  int lease = -1;
  /// For their standard output; standard error is then this process's. Without it both go to pipes.
  int output = -1;
  std::stop_token stop;
  Nanoseconds lease_duration = std::chrono::years(100);
  int capture = -1;                     ///< For their standard output alone, in place of `output`.
  std::vector<v1::Conditions> earlier;  ///< As in the lease: for each case, or none.
  PartSink on_part;                     ///< Gets each benchmark or size as it ends.
  bool checks_clock = true;  ///< False where the core has just been busy with another benchmark.
  bool only_steers = false;  ///< No one sees the result, so two equal simulations will do.
};

}  // namespace counters::engine
