// Results as one HTML page with plots, which needs no other file and no network.
#pragma once

#include <string>
#include <vector>

#include "counters/v1/history.pb.h"
#include "counters/v1/profile.pb.h"
#include "proto/call_graph.hpp"

namespace counters::report {

/// The page for a run of any workload and state, with its comparison if it has one.
std::string run_page(const v1::Run& run);

/// The page for a comparison of separate results. `sides` has the runs of each of the comparison's
/// sides, in which a row's cases are looked up by name.
std::string diff_page(const v1::Comparison& comparison, const std::vector<v1::RunSet>& sides);

std::string history_page(const v1::History& history);
/// With a flame graph.
std::string profile_page(const v1::Profile& profile, const CallGraph& graph);

}  // namespace counters::report
