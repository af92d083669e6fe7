// The parts of a request that every workload has. Each check throws an INVALID Failure.
#pragma once

#include <string>

#include "counters/v1/run.pb.h"

namespace counters::engine {

inline constexpr std::uint32_t kMaxRepeat = 100'000;

/// The list of events to open. It always has task-clock. Throws an INVALID Failure.
std::string complete_events(const v1::RunSpec& spec);

/// Appends an event that the run cannot do without, if the list has room.
std::string with_event(std::string events, const std::string& needed);

/// How many samples a run of `events` may plan, so that its result stays a bounded size.
std::uint32_t most_samples(const std::string& events);
void check_repetitions(const v1::RunSpec& spec, const std::string& events, std::size_t cases);

}  // namespace counters::engine
