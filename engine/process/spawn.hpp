// Starting the programs in libexec.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "engine/host/system_files.hpp"

namespace counters::engine {

/// Beside the running program, in the same layout built and installed.
Path helper_program(const std::string& name);

/// Its descriptor i is `descriptors[i]`, or /dev/null for -1, and it has no others. It gets a
/// session of its own, which keeps the terminal's Ctrl-C for the client, and default signals.
/// Throws Failure if it cannot be started.
pid_t spawn_helper(const Path& program, const std::vector<int>& descriptors);

/// `exited with status 3`, for a status from wait.
std::string describe_status(int status);

}  // namespace counters::engine
