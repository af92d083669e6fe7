// Makes metrics of the passes of a case, and puts them beside its times.
#pragma once

#include "analysis/compare/comparison.hpp"
#include "analysis/evidence/figure.hpp"
#include "engine/simulation/simulation_result.hpp"

namespace counters::engine {

/// Of one count from each pass, with the unit, source and scope of `kind`. Requires a count.
v1::Metric metric_of_passes(analysis::Figure kind, const std::vector<double>& counts,
                            const analysis::PassCounts& needed);

/// The passes of one case, all by one tool. They are samples, unless enough of them agree.
class SimulatedCounts {
 public:
  void add(Simulation pass);
  /// Why the latest pass gave no count. The case then has none.
  const std::optional<std::string>& obstacle() const { return obstacle_; }
  bool is_empty() const { return passes_.empty() && !obstacle_; }

  /// `name` is kInstructions, kBranches, kAllocations or kMaxStack. Requires a pass or an obstacle.
  v1::Metric metric(std::string_view name, const analysis::PassCounts& needed) const;
  /// Also true where more passes would give no value either.
  bool are_enough(std::string_view name, const analysis::PassCounts& needed) const;

 private:
  std::vector<Simulation> passes_;
  std::optional<std::string> obstacle_;
};

/// Whether its cycles in user space can be estimated: it hardly enters the kernel, or lasts for
/// many of the kernel's ticks.
bool has_known_user_time(const v1::Case& timed);

/// Gives each sample an IPC, from the simulated count and its estimated cycles. With the scope ALL,
/// those include the kernel's.
void estimate_ipc(const v1::Metric& simulated, v1::Scope cycles, v1::Case& timed);

/// Puts the metric into the case. What a PMU counted as `instructions` is kept as
/// `counted-instructions`.
void set_simulated(const std::string& name, const v1::Metric& simulated, v1::Case& timed);

}  // namespace counters::engine
