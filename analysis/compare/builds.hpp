// What a comparison says of the builds that its commands came from.
#pragma once

#include "counters/v1/run.pb.h"

namespace counters::analysis {

/// Adds their ranking and warnings, and the settings' effects or the answer to a search for flags.
/// Requires the comparison's rows and verdict.
void judge_builds(const v1::Run& run, v1::Comparison& comparison);

}  // namespace counters::analysis
