// Puts simulated instruction counts into a case that has been timed.
#pragma once

#include <functional>

#include "analysis/compare/comparison.hpp"
#include "engine/simulation/simulation.hpp"

namespace counters::engine {

/// The passes of one case. They are samples, unless enough of them agree.
class SimulatedCounts {
 public:
  void add(const Simulation& pass);
  /// True at once after a pass that gave no count.
  bool are_enough(const analysis::PassCounts& needed) const;
  v1::Metric metric(const analysis::PassCounts& needed) const;

 private:
  double spread() const;

  std::vector<double> counts_;
  std::optional<std::string> obstacle_;
};

/// Gives each sample an IPC, from the simulated count and its estimated cycles.
void estimate_ipc(const v1::Metric& simulated, v1::Case& timed);

/// It becomes `instructions`. What a PMU counted under that name is kept as `counted-instructions`;
/// without one, IPC comes from the simulated count and the estimated cycles.
void set_simulated(const v1::Metric& simulated, v1::Case& timed);

}  // namespace counters::engine
