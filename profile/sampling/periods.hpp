// How often to sample, so that a program is slowed by a few percent at most.
#pragma once

#include <random>

#include "profile/sampling/sampler.hpp"

namespace counters::profile {

class PeriodChoice {
 public:
  explicit PeriodChoice(const Sampler& sampler) : ring_samples_(sampler.ring_samples()) {}

  /// Learns from an execution, or from a look at a running process. `cpu_ns` is that of one thread,
  /// or 0 if that is not known.
  void note(double cpu_ns, double wall_ns, std::uint64_t switches);
  /// By all that was noted since the last call.
  Periods next();

 private:
  std::size_t ring_samples_;
  double cpu_ns_ = 0, switch_rate_ = 0;
  std::minstd_rand random_{std::random_device()()};
};

}  // namespace counters::profile
