// The cores of a run, as the workload sees them.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "base/quantities.hpp"
#include "counters/v1/service.pb.h"
#include "engine/host/affinity.hpp"

namespace counters::engine {

/// The cores that a run holds. A run with automatic placement starts on one core, and may trade it
/// for the "wide" CPUs: all those that a parallel program is given.
class HeldCores {
 public:
  /// Blocks until the wide CPUs are granted. Throws a STOPPED Failure if the run ends first.
  using Widen = std::function<v1::Lease()>;

  HeldCores(const v1::Lease& lease, Widen widen);

  /// The place for commands that use one core, or whose cores the user specified.
  const Place& narrow() const { return narrow_; }
  /// The place for commands that use several cores. Waits for those cores if they are not held yet.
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

}  // namespace counters::engine
