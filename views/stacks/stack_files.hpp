// A profile's stacks in the formats of other tools. Values are per execution: nanoseconds, or
// instructions.
#pragma once

#include "counters/v1/profile.pb.h"
#include "proto/call_graph.hpp"

namespace counters::views {

/// A line for each stack, with a whole number for each side.
std::string to_folded(const v1::Profile& profile, const CallGraph& graph);
/// Gzipped, with a type of sample for each side.
std::string to_pprof(const v1::Profile& profile, const CallGraph& graph);
/// With a profile for each side.
std::string to_speedscope(const v1::Profile& profile, const CallGraph& graph);

/// The stacks without their lines, so that each occurs once.
std::vector<CallGraph::Stack> stacks_without_lines(const CallGraph& graph);

}  // namespace counters::views
