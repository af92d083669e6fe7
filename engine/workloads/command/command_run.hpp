// Measures or compares commands, alone or as a suite. It pins the calling thread. The process must
// start no other child meanwhile.
#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "counters/v1/service.pb.h"
#include "engine/affinity.hpp"
#include "engine/sampler.hpp"

namespace counters::engine {

/// The cores that a run holds. One with automatic placement starts on one core, and may trade that
/// for all that a parallel program gets.
class HeldCores {
 public:
  /// Blocks until the wide CPUs are granted. Throws a STOPPED Failure if the run ends first.
  using Widen = std::function<v1::Lease()>;

  HeldCores(const v1::Lease& lease, Widen widen);

  /// For commands that use one core, or that asked for their cores.
  const Place& narrow() const { return narrow_; }
  /// For commands that use several. It waits for them if they are not held yet.
  const Place& wide();
  const std::vector<int>& wide_cpus() const { return wide_cpus_; }
  bool is_wide() const { return wide_.has_value(); }
  /// The time spent in wide(), which counts towards no timeout.
  Nanoseconds waited() const { return waited_; }

 private:
  Place narrow_;
  std::vector<int> wide_cpus_;
  Widen widen_;
  std::optional<Place> wide_;
  Nanoseconds waited_{};
};

Place place_of(const v1::Lease& lease);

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
  PartSink on_part;                     ///< Gets each benchmark of a suite as it ends.
  bool only_steers = false;  ///< No one sees the result, so two equal simulations will do.
};

/// A run with its state, host, cases, warnings and comparison. A command that is missing or fails
/// gives a FAILED run without figures, and so does a stop or a lost lease, with the code STOPPED.
v1::Run measure_commands(const v1::RunSpec& spec, HeldCores& cores, const CommandSetting& setting,
                         const ProgressSink& progress);

}  // namespace counters::engine
