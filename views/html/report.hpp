// Results as one HTML page with plots, which needs no other file and no network.
#pragma once

#include <string>
#include <vector>

#include "counters/v1/history.pb.h"

namespace counters::report {

/// Of any workload and state, with its comparison if it has one.
std::string run_page(const v1::Run& run);

/// Of separate results. `sides` has the runs of each of the comparison's sides, and a row's cases
/// are found in them by name.
std::string diff_page(const v1::Comparison& comparison, const std::vector<v1::RunSet>& sides);

std::string history_page(const v1::History& history);

}  // namespace counters::report
