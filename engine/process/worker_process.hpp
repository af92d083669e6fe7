// The process that executes a job for the service, so that a crash or a huge allocation cannot harm
// the service.
#pragma once

#include <sys/types.h>

#include <string>

#include "base/descriptor.hpp"
#include "engine/host/system_files.hpp"

namespace counters::engine {

/// The descriptor number of the socket in the worker.
inline constexpr int kWorkerSocket = 3;

/// The path of counters-worker. It is found relative to the running program, as the build tree and
/// an installation have the same layout.
Path default_worker_program();

/// The worker is killed when this object is destroyed, or when the thread that started it exits.
class WorkerProcess {
 public:
  /// `socket` is the worker's end. Throws Failure if the program cannot be started.
  WorkerProcess(const Path& program, Descriptor socket);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess();

  /// Returns at once. The socket closes when the process is gone.
  void kill() const;
  /// Waits for the worker to end, and describes how it ended, as in `exited with status 3`.
  std::string reap();

 private:
  pid_t pid_ = 0;
};

}  // namespace counters::engine
