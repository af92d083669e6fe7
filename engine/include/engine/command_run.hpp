// Measures or compares commands, alone or as a suite. It pins the calling thread. The process must
// start no other child meanwhile.
#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "engine/affinity.hpp"
#include "engine/sampler.hpp"

namespace counters::engine {

/// What commands need that is never stored.
struct CommandSetting {
  std::vector<std::string> environment;  ///< NAME=VALUE.
  std::string run_id;
  /// A socket that is held open until the commands' last process is gone. Its end ends them.
  int lease = -1;
  /// For their standard output; standard error is then this process's. Without it both are dropped.
  int output = -1;
  std::stop_token stop;
  Nanoseconds lease_duration = std::chrono::years(100);
  int capture = -1;  ///< For their standard output alone, in place of `output`.
};

/// A run with its state, host, cases, warnings and comparison. A command that is missing or fails
/// gives a FAILED run without figures, and so does a stop or a lost lease, with the code STOPPED.
v1::Run measure_commands(const v1::RunSpec& spec, const Place& place, const CommandSetting& setting,
                         const ProgressSink& progress);

}  // namespace counters::engine
