// Puts a run's comparison together from the parts that its kind of run has.
#pragma once

#include <string>
#include <vector>

#include "counters/v1/run.pb.h"

namespace counters::analysis {

/// The rows and their conclusion, then the parts for `matrix` or `flags` if the commands are
/// builds. A harness's benchmarks need `sides`, the names of the commands.
v1::Comparison compare_run(const v1::Run& run, const std::vector<std::string>& sides = {});

}  // namespace counters::analysis
