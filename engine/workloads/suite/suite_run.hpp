// Measures the benchmarks of a suite in turn, and makes one run of them.
#pragma once

#include "engine/command_plan.hpp"
#include "engine/command_run.hpp"

namespace counters::engine {

/// A benchmark that fails fails the run, but the others are measured and keep their figures.
v1::Run measure_suite(const SuitePlan& plan, HeldCores& cores, const CommandSetting& setting,
                      const ProgressSink& progress);

/// One command, or those of one comparison.
v1::Run measure_plan(const CommandPlan& plan, HeldCores& cores, const CommandSetting& setting,
                     const ProgressSink& progress);

}  // namespace counters::engine
