// Reads the threads of a process's descendants from /proc, without affecting them.
#pragma once

#include <sys/types.h>

#include "engine/host/system_files.hpp"

namespace counters::engine {

struct ThreadStatus {
  std::string name;
  char state = 0;  ///< R while it runs or waits for a CPU, T if stopped, Z once ended.
  std::int64_t start_ticks = 0;  ///< Since boot.
};

/// Reads a thread's `folder` in /proc. Empty if the thread has gone.
std::optional<ThreadStatus> read_thread_status(const Path& folder);

struct LiveThread {
  pid_t id = 0;
  pid_t first_child = 0;  ///< The thread's oldest live child process, or 0.
  /// CPU time so far. Set only for a runnable thread that has a child.
  std::int64_t running_ns = 0;
};

/// The live threads of all descendants of `ancestor`, which must itself have only one thread.
std::vector<LiveThread> read_process_tree(pid_t ancestor);

}  // namespace counters::engine
