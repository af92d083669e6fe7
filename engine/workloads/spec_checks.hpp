// Checks the parts of a request that every workload has. A check that fails throws an INVALID
// Failure.
#pragma once

#include <string>

#include "counters/v1/run.pb.h"

namespace counters::engine {

inline constexpr std::uint32_t kMaxRepeat = 100'000;

/// The comma-separated events to open, which always include task-clock. Throws an INVALID Failure.
std::string complete_events(const v1::RunSpec& spec);

/// Appends an event that the run cannot do without. Throws if the list has no room for it.
std::string with_event(std::string events, const std::string& needed);

/// How many samples a run of `events` may plan, so that its result stays a bounded size.
std::uint32_t most_samples(const std::string& events);
void check_repetitions(const v1::RunSpec& spec, const std::string& events, std::size_t cases);

}  // namespace counters::engine
