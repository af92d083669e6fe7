// A look at the threads below a process, through /proc. It changes nothing about them.
#pragma once

#include <sys/types.h>

#include "engine/system_files.hpp"

namespace counters::engine {

struct ThreadStatus {
  std::string name;
  char state = 0;  ///< R while it runs or waits for a CPU, T if stopped, Z once ended.
  std::int64_t start_ticks = 0;  ///< Since boot.
};

/// From the thread's folder in /proc. Empty if it has gone.
std::optional<ThreadStatus> read_thread_status(const Path& folder);

struct ProcessTree {
  std::vector<pid_t> threads;
  /// The threads that work, or may at any moment: all but those that sleep while they have a child,
  /// as a shell does. A sequential program has one.
  int strands = 0;
};

/// The live descendants of `ancestor`, which must have one thread.
ProcessTree read_process_tree(pid_t ancestor);

}  // namespace counters::engine
