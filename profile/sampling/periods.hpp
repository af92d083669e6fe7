// How often to sample, so that a program is slowed by a few percent at most.
#pragma once

#include <random>

#include "profile/sampling/sampler.hpp"

namespace counters::profile {

class PeriodChoice {
 public:
  /// Learns from an execution, or from a look at a running process.
  void note(double cpu_ns, double wall_ns, std::uint64_t switches);
  /// By all that was noted since the last call.
  Periods next();

 private:
  double cpu_ns_ = 0, switch_rate_ = 0;
  std::minstd_rand random_{std::random_device()()};
};

}  // namespace counters::profile
