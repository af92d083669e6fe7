// Starts the programs that are not measured: our own in libexec, and tools such as git.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "engine/host/system_files.hpp"

namespace counters::engine {

/// Beside the running program, in the same layout built and installed.
Path helper_program(const std::string& name);

std::vector<std::string> own_environment();

/// A new session keeps the terminal's Ctrl-C from reaching the program. A shielded program can
/// still use the terminal, but has that signal blocked.
enum class Session { kSame, kShielded, kNew };

struct Spawned {
  pid_t pid = 0;
  int error = 0;  ///< An errno value if the program did not start.
};

/// Looks for the first argument in PATH. The program's descriptor i is `descriptors[i]`, or
/// /dev/null for -1, and it has no others. Its signals are unblocked and have their default action.
Spawned spawn(std::vector<std::string> arguments, std::vector<std::string> environment,
              const std::vector<int>& descriptors, Session session);

/// As spawn(), in a new session. Throws Failure if the program cannot be started.
pid_t spawn_helper(const Path& program, const std::vector<int>& descriptors);

/// `exited with status 3`, for a status from wait.
std::string describe_status(int status);

}  // namespace counters::engine
