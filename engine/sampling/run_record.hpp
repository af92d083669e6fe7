// What a run's record gets whatever its workload: its host, and warnings of an unsteady machine.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "counters/v1/run.pb.h"
#include "engine/host/affinity.hpp"
#include "engine/host/clock_check.hpp"
#include "engine/sampling/setting_aside.hpp"

namespace counters::engine {

/// DONE until something says otherwise.
v1::Run begin_run(const v1::RunSpec& spec, std::vector<v1::Case> cases, const Place& place);

/// Waits for a steady clock on the calling thread's core. Unknown if it cannot be probed.
std::optional<bool> settle_clock(const v1::RunSpec& spec,
                                 std::chrono::milliseconds block = kLongClockBlock);
/// The shortest blocks that would show the host's clock still rising.
std::chrono::milliseconds clock_block_for(const v1::Run& run);

// Under `strict`, a warning from either of these fails the run.
void warn_of_clock(std::optional<bool> is_steady, v1::Run& run);
void warn_of_unsteadiness(const std::vector<std::string>& kept_disturbances, v1::Run& run);

/// The latter, and a warning if the evidence singled out one side.
void warn_of_sampling(const SamplingOutcome& outcome, v1::Run& run);

}  // namespace counters::engine
