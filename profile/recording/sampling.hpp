// Samples executions of a command through perf_event.
#pragma once

#include <random>

#include "engine/process/launcher.hpp"
#include "profile/recording/ring.hpp"

namespace counters::profile {

class Sampler {
 public:
  struct Sampled {
    engine::Launcher::Execution end;
    Execution execution;
    Losses losses;
  };

  /// Takes the best event that the kernel allows, or throws Failure. Make it before the calling
  /// thread is pinned: the buffers are read on that thread's other CPUs.
  explicit Sampler(engine::Place place);

  const SampledEvent& event() const { return event_; }
  /// For a PMU that accepts the event and never interrupts.
  void fall_back_to_clock() { event_.is_cycles = false; }
  Sampled sample(engine::Launcher& launcher, const engine::Launch& launch);

 private:
  SampledEvent choose_event() const;
  std::uint64_t next_period();
  std::vector<Ring> open_rings(pid_t process, std::uint64_t period) const;

  engine::Place place_;
  std::vector<int> own_cpus_ = engine::thread_cpus(), online_cpus_;
  SampledEvent event_;
  std::minstd_rand random_{std::random_device()()};
};

}  // namespace counters::profile
