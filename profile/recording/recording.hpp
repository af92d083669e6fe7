// The costs of all executions, by thread and stack. Names are left to explain.hpp.
#pragma once

#include "counters/v1/profile.pb.h"
#include "profile/estimate.hpp"
#include "profile/tracking/processes.hpp"

namespace counters::profile {

/// The threads of all executions that have the same name, and the same place among their namesakes.
struct RecordedThread {
  v1::Profile::Thread times;  ///< Summed over the executions.
  std::unordered_map<StackId, CostSamples> costs;
  std::unordered_map<StackId, double> waits;  ///< In full, whereas `costs` has their idle parts.
};

struct RecordedSide {
  std::vector<RecordedThread> threads;
  std::map<std::pair<std::string, std::string>, std::size_t> thread_indices;
  CostSamples wall, overlap;
  CostSamples not_sampled;  ///< Time on a CPU that no sample stands for.
};

struct Recording {
  bool is_exact() const { return outline.source() == v1::SIMULATED; }
  /// All sides have equally many executions; those of one number are a round.
  std::size_t rounds() const { return outline.sides(0).executions(); }

  v1::Profile::Side& add_side(const std::string& name);
  void add(int side, const Execution& execution);

  v1::Profile outline;  ///< The metric, the sides and the warnings.
  std::unique_ptr<CodeReader> reader = std::make_unique<CodeReader>();
  StackTable stacks;
  std::vector<RecordedSide> sides;
};

}  // namespace counters::profile
