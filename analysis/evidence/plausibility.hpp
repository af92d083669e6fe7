// Counts that no processor can have produced, as a virtual PMU sometimes reports them.
#pragma once

#include "counters/v1/run.pb.h"

namespace counters::analysis {

/// Gives the cycles, instructions and IPC of each such case a `doubt`, and the run a warning.
void flag_impossible_counts(v1::Run& run);

}  // namespace counters::analysis
