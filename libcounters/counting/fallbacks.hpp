// What stands in for events that could not be opened: getrusage, the CPU clock and estimates.
#pragma once

#include <vector>

#include "libcounters/counting/plan.hpp"

namespace counters::detail {

/// Gives a fallback, if one fits, to each event of `plan` that could not be opened. `specs`
/// describes the same events, in the same order.
void add_fallbacks(Plan& plan, const std::vector<EventSpec>& specs, Flags flags, System& system);

}  // namespace counters::detail
