// Facts about a Run that every layer needs.
#pragma once

#include <string>
#include <string_view>

#include "counters/v1/run.pb.h"

namespace counters {

/// The metrics that are no perf events.
inline constexpr char kWallTime[] = "wall-time";
inline constexpr char kThroughput[] = "throughput";
inline constexpr char kIpc[] = "ipc";
inline constexpr char kFrequency[] = "frequency";

bool is_finished(v1::State state);

/// Enough of an id to name a run among millions.
std::string short_id(const std::string& id);

/// All but the uid, which the run does not hold.
v1::RunSummary summarize_run(const v1::Run& run);

void add_warning(v1::Run& run, std::string_view code, std::string_view message);

}  // namespace counters
