// Decides how many passes count the events of each benchmark, and makes metrics of them.
#pragma once

#include "engine/workloads/harness/track.hpp"

namespace counters::engine {

/// Whether the metric that decides comes from the passes, as the harness does not report it.
bool counts_decide(const CommandPlan& plan, const Tracks& tracks);

/// Adds the counts per iteration to the live lanes, which must have their other metrics. Passes
/// that nobody asked for, and more passes for counts that vary, stop after `allowed`.
void add_iteration_counts(Tracks& tracks, Slices& slices, const CommandPlan& plan,
                          const CommandSetting& setting, const v1::CompareSpec& verdicts,
                          Nanoseconds allowed, const ProgressSink& progress);

}  // namespace counters::engine
