// Callbacks through which a measurement reports progress and partial results.
#pragma once

#include <functional>
#include <string>

#include "counters/v1/run.pb.h"

namespace counters::engine {

/// Receives the current activity, and the fraction of the work that is done, from 0 to 1.
using ProgressSink = std::function<void(const std::string& activity, double fraction)>;

/// Receives a partial run: the host, and the cases that have just finished. These cases are kept
/// even if the worker dies before the run ends.
using PartSink = std::function<void(const v1::Run& part)>;

}  // namespace counters::engine
