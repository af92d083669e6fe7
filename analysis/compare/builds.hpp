// What a comparison says of the builds that its commands came from.
#pragma once

#include "counters/v1/run.pb.h"

namespace counters::analysis {

// Both require the comparison's rows and verdict.
/// Ranks the builds, and warns of builds that failed or print something else.
void add_build_ranking(const v1::Run& run, v1::Comparison& comparison);
/// For `matrix`: what each value of each setting does.
void add_setting_effects(const v1::Run& run, v1::Comparison& comparison);

}  // namespace counters::analysis
