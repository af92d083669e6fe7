// Puts simulated instruction counts into a case that has been timed.
#pragma once

#include <functional>

#include "engine/simulation.hpp"

namespace counters::engine {

/// Simulates twice, and more often if the counts differ.
v1::Metric simulated_metric(const std::function<Simulation()>& simulate_once);

/// It becomes `instructions`. What a PMU counted under that name is kept as `counted-instructions`;
/// without one, IPC comes from the simulated count and the estimated cycles.
void set_simulated(const v1::Metric& simulated, v1::Case& timed);

}  // namespace counters::engine
