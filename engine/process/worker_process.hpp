// The process that executes a job for the service, so that no crash or allocation reaches it.
#pragma once

#include <sys/types.h>

#include <string>

#include "base/descriptor.hpp"
#include "engine/host/system_files.hpp"

namespace counters::engine {

/// Where the worker finds its socket.
inline constexpr int kWorkerSocket = 3;

/// Beside the running program, in the same layout built and installed.
Path default_worker_program();

/// The worker ends with this object, and with the thread that started it.
class WorkerProcess {
 public:
  /// `socket` is the worker's end. Throws Failure if the program cannot be started.
  WorkerProcess(const Path& program, Descriptor socket);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess();

  /// Returns at once. The socket closes when the process is gone.
  void kill() const;
  /// Waits for the end, and says how it came.
  std::string reap();

 private:
  pid_t pid_ = 0;
};

}  // namespace counters::engine
