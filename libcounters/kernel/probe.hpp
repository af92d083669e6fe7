// Tests a group by running it, since a successful open does not show that the group will be
// scheduled, or that its PMU counts.
#pragma once

#include "libcounters/kernel/perf_group.hpp"

namespace counters::detail {

enum class Probe { kCounts, kCountsNothing, kNeverRuns };

/// Enables `group` until its leader has been on a counter, or for long enough that the kernel would
/// have rotated it in, and disables it again.
Probe probe(PerfGroup& group);

/// For each member of the disabled `group`, whether it counts during provoke_events(). An event
/// that a hypervisor filters, or that needs PEBS where there is none, opens and runs but stays at
/// 0.
std::vector<bool> find_counting_members(PerfGroup& group, System& system);

}  // namespace counters::detail
