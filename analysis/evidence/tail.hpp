// Describes the executions that cost much more than the rest. No verdict depends on this.
#pragma once

#include <optional>
#include <vector>

#include "counters/v1/run.pb.h"

namespace counters::analysis {

/// How many of `values` lie far above `usual`, and their typical multiple of `unit`. Empty if none
/// do, or nearly all.
std::optional<v1::Tail> find_tail(const std::vector<double>& values, double usual, double unit);

}  // namespace counters::analysis
