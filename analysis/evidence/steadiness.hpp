// Whether a whole run was steady: at most one warning for each kind of trouble.
#pragma once

#include <string>
#include <vector>

#include "counters/v1/run.pb.h"

namespace counters::analysis {

/// `kept_disturbances` holds the cause of each disturbed sample that is in the metrics.
std::vector<v1::Warning> unsteadiness(const v1::Run& run,
                                      const std::vector<std::string>& kept_disturbances);

}  // namespace counters::analysis
