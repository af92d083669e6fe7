// Collects the evidence of disturbance that only the operating system has: throttling, steal time
// and the load on SMT siblings.
#pragma once

#include <optional>
#include <vector>

#include "counters/v1/run.pb.h"
#include "engine/host/cpu_ticks.hpp"

namespace counters::engine {

class Surroundings {
 public:
  Surroundings(Path root, std::vector<int> cpus, std::vector<int> siblings);

  void begin_sample();
  /// Fills in `evidence`. Steal time and sibling load come from the kernel's coarse ticks, so they
  /// are filled in later, once 0.1 s has passed or by flush(). `evidence` must not move until then.
  void end_sample(v1::Evidence& evidence);
  void flush();

 private:
  std::optional<std::int64_t> thermal_throttles() const;
  std::optional<std::int64_t> throttled_ns() const;
  void describe_window(const CpuTicks& begin, const CpuTicks& end);

  Path root_;
  std::vector<int> cpus_, siblings_;
  std::vector<Path> thermal_files_, cgroup_files_;
  std::optional<std::int64_t> thermal_before_, throttled_before_;
  CpuTicks window_begin_, earlier_window_begin_;
  std::vector<v1::Evidence*> in_window_;
};

}  // namespace counters::engine
