// Ending a process tree. A process group would miss whatever called setsid; a subreaper inherits
// every orphan, so ending its children until there are none ends them all.
#pragma once

#include <sys/resource.h>

#include <functional>

namespace counters::launcher {

/// For a subreaper. Calls `on_reaped` for each, and returns how many had to be killed. It gives up
/// on processes that have become another user's.
int end_descendants(const std::function<void(const rusage&)>& on_reaped);

}  // namespace counters::launcher
