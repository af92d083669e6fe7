// A successful open does not show that a group will run, or that its PMU counts. Trying it does.
#pragma once

#include "libcounters/kernel/perf_group.hpp"

namespace counters::detail {

enum class Probe { kCounts, kCountsNothing, kNeverRuns };

/// Enables `group` until its leader has been on a counter, or for long enough that the kernel would
/// have rotated it in, and disables it again.
Probe probe(PerfGroup& group);

/// For each member of the disabled `group`, whether it counts when it is provoked. A hypervisor's
/// filter and a lack of PEBS both leave an event that opens, runs and stays at 0.
std::vector<bool> find_counting_members(PerfGroup& group, System& system);

}  // namespace counters::detail
