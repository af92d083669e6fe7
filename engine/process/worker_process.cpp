#include "engine/process/worker_process.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "base/failure.hpp"
#include "engine/process/spawn.hpp"

namespace counters::engine {

Path default_worker_program() { return helper_program("counters-worker"); }

WorkerProcess::WorkerProcess(const Path& program, Descriptor socket)
    : pid_(spawn_helper(program, {-1, -1, STDERR_FILENO, socket.get()})) {}

WorkerProcess::~WorkerProcess() {
  kill();
  reap();
}

void WorkerProcess::kill() const {
  if (pid_ > 0) ::kill(-pid_, SIGKILL);
}

std::string WorkerProcess::reap() {
  int status = 0;
  const pid_t pid = std::exchange(pid_, 0);
  if (pid <= 0 || TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) != pid) return "ended";
  const bool was_killed = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
  return describe_status(status) + (was_killed ? ", perhaps for lack of memory" : "");
}

}  // namespace counters::engine
