// The three ways to make a Recording. Each throws Failure.
#pragma once

#include "engine/process/observed_process.hpp"
#include "engine/workloads/command/command_plan.hpp"
#include "profile/recording/recording.hpp"

namespace counters::profile {

/// Executes the commands in turn, and samples them. Pins the calling thread meanwhile.
Recording sample_commands(const engine::CommandPlan& plan, const engine::Place& place,
                          const engine::CommandSetting& setting,
                          const engine::ProgressSink& progress);

/// Executes each command once, and counts its instructions. There are no stacks.
Recording simulate_commands(const engine::CommandPlan& plan, const engine::Place& place,
                            const engine::CommandSetting& setting,
                            const engine::ProgressSink& progress);

/// Samples a running process until `wait` returns.
Recording sample_process(const engine::ObservedProcess& process, const std::function<void()>& wait);

}  // namespace counters::profile
