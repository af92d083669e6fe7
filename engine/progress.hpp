// How measuring reports on itself before it has ended.
#pragma once

#include <functional>
#include <string>

#include "counters/v1/run.pb.h"

namespace counters::engine {

/// Says what is being done, and how much of the work lies behind, from 0 to 1.
using ProgressSink = std::function<void(const std::string& activity, double fraction)>;

/// Gets a run with the host, and the cases that have just ended. They outlast a worker's end.
using PartSink = std::function<void(const v1::Run& part)>;

}  // namespace counters::engine
