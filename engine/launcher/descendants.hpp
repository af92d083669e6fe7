// Kills a whole process tree. Killing a process group would miss any process that called setsid. A
// subreaper inherits every orphan, so it can kill its children until none are left.
#pragma once

#include <sys/resource.h>

#include <functional>

namespace counters::launcher {

/// Kills and reaps all descendants of the caller, which must be a subreaper. Calls `on_reaped` for
/// each, and returns how many had to be killed. Gives up on processes that now belong to another
/// user.
int end_descendants(const std::function<void(const rusage&)>& on_reaped);

}  // namespace counters::launcher
