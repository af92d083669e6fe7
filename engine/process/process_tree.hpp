// A look at the threads below a process, through /proc. It changes nothing about them.
#pragma once

#include <sys/types.h>

#include "engine/host/system_files.hpp"

namespace counters::engine {

struct ThreadStatus {
  std::string name;
  char state = 0;  ///< R while it runs or waits for a CPU, T if stopped, Z once ended.
  std::int64_t start_ticks = 0;  ///< Since boot.
};

/// From the thread's folder in /proc. Empty if it has gone.
std::optional<ThreadStatus> read_thread_status(const Path& folder);

struct LiveThread {
  pid_t id = 0;
  pid_t first_child = 0;        ///< The oldest of those that are alive, if any is.
  std::int64_t running_ns = 0;  ///< Read only for a thread that has a child and wants a CPU.
};

/// Of the descendants of `ancestor`, which must have one thread.
std::vector<LiveThread> read_process_tree(pid_t ancestor);

}  // namespace counters::engine
