// A successful open does not show that a group will run, or that its PMU counts. Trying it does.
#pragma once

#include "perf_group.hpp"

namespace counters::detail {

enum class Probe { kCounts, kCountsNothing, kNeverRuns };

/// Enables `group` until its leader has been on a counter, or for long enough that the kernel would
/// have rotated it in, and disables it again.
Probe probe(PerfGroup& group);

}  // namespace counters::detail
