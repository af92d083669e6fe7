// Puts a run's comparison together from the parts that its kind of run has.
#pragma once

#include "counters/v1/run.pb.h"

namespace counters::analysis {

/// The rows and their conclusion, then the parts for `matrix` or `flags` if the commands are
/// builds.
v1::Comparison compare_run(const v1::Run& run);

}  // namespace counters::analysis
