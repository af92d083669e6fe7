// What stands in for events that could not be opened: getrusage, the CPU clock and estimates.
#pragma once

#include <vector>

#include "libcounters/counting/plan.hpp"

namespace counters::detail {

/// Gives each event of `plan` that has no parts its fallback, if one fits. `specs` are its events.
void add_fallbacks(Plan& plan, const std::vector<EventSpec>& specs, Flags flags, System& system);

}  // namespace counters::detail
