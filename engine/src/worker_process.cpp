#include "engine/worker_process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "proto/failure.hpp"

namespace counters::engine {

Path default_worker_program() {
  std::error_code error;
  return read_symlink(Path("/proc/self/exe"), error).parent_path().parent_path() /
         "libexec/counters/counters-worker";
}

WorkerProcess::WorkerProcess(const Path& program, Descriptor socket) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, socket.get(), kWorkerSocket);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  // A worker that held a client's socket or a lock would keep it past its owner's end.
  posix_spawn_file_actions_addclosefrom_np(&files, kWorkerSocket + 1);
  // Its own process group keeps the terminal's Ctrl-C for the client, which cancels in order.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);

  std::string name = program;
  char* const arguments[] = {name.data(), nullptr};
  const int error = posix_spawn(&pid_, name.c_str(), &files, &attributes, arguments, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) {
    throw Failure(v1::Error::INTERNAL, "cannot start the worker {}: {}", name, errno_text(error));
  }
}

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
  if (WIFEXITED(status)) return fmt::format("exited with status {}", WEXITSTATUS(status));
  return fmt::format(
      "was ended by signal {} ({}){}", WTERMSIG(status),
      sigdescr_np(WTERMSIG(status)) != nullptr ? sigdescr_np(WTERMSIG(status)) : "unnamed",
      WTERMSIG(status) == SIGKILL ? ", perhaps for lack of memory" : "");
}

}  // namespace counters::engine
