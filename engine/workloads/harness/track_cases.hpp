// Puts what was measured of a harness's benchmarks into a run.
#pragma once

#include "engine/workloads/harness/track.hpp"

namespace counters::engine {

/// Adds a case for each lane. For builds, one for each side comes first, which sums up its
/// benchmarks.
void add_track_cases(Tracks& tracks, Slices& slices, const CommandPlan& plan, v1::Run& run);

/// Makes the run FAILED if a benchmark failed or hung, unless its spec accepts failures.
void fail_for_benchmarks(v1::Run& run);

}  // namespace counters::engine
