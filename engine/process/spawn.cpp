#include "engine/process/spawn.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "base/descriptor.hpp"
#include "base/failure.hpp"

namespace counters::engine {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  for (std::size_t index = 0; index < strings.size(); ++index)
    pointers[index] = strings[index].data();
  return pointers;
}

}  // namespace

std::vector<std::string> own_environment() {
  std::vector<std::string> environment;
  for (char** variable = environ; *variable != nullptr; ++variable)
    environment.emplace_back(*variable);
  return environment;
}

Path helper_program(const std::string& name) {
  std::error_code error;
  const Path own_folder = read_symlink(Path("/proc/self/exe"), error).parent_path();
  const bool is_helper = own_folder.string().ends_with("/libexec/counters");
  return (is_helper ? own_folder : own_folder.parent_path() / "libexec/counters") / name;
}

Spawned spawn(std::vector<std::string> arguments, std::vector<std::string> environment,
              const std::vector<int>& descriptors, Session session) {
  const auto count = static_cast<int>(descriptors.size());
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  std::vector<Descriptor> copies;  // Above every target, so that no move overwrites a source.
  int error = 0;
  for (int target = 0; target < count && error == 0; ++target) {
    if (descriptors[target] < 0) {
      error = posix_spawn_file_actions_addopen(&files, target, "/dev/null", O_RDWR, 0);
      continue;
    }
    const Descriptor& copy =
        copies.emplace_back(fcntl(descriptors[target], F_DUPFD_CLOEXEC, count));
    error = copy ? posix_spawn_file_actions_adddup2(&files, copy.get(), target) : errno;
  }
  // A helper that held a client's socket or a lock would keep it past its owner's end.
  posix_spawn_file_actions_addclosefrom_np(&files, count);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  if (session == Session::kShielded) sigaddset(&signals, SIGINT);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                            (session == Session::kNew ? POSIX_SPAWN_SETSID : 0));

  pid_t pid = 0;
  if (error == 0) {
    error = posix_spawnp(&pid, arguments.front().c_str(), &files, &attributes,
                         pointers_to(arguments).data(), pointers_to(environment).data());
  }
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return {pid, error};
}

pid_t spawn_helper(const Path& program, const std::vector<int>& descriptors) {
  const Spawned helper = spawn({program}, own_environment(), descriptors, Session::kNew);
  if (helper.error == 0) return helper.pid;
  throw Failure(Failure::kInternal, "cannot start {}: {}", program.string(),
                errno_text(helper.error));
}

std::string describe_status(int status) {
  if (WIFEXITED(status)) return fmt::format("exited with status {}", WEXITSTATUS(status));
  const char* name = sigdescr_np(WTERMSIG(status));
  return fmt::format("was ended by signal {} ({})", WTERMSIG(status),
                     name != nullptr ? name : "real-time");
}

}  // namespace counters::engine
