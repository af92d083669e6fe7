#include "engine/launcher/descendants.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

namespace counters::launcher {
namespace {

pid_t parent_of(pid_t pid) {
  char text[512];
  snprintf(text, sizeof text, "/proc/%d/stat", pid);
  const int file = open(text, O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  const ssize_t length = read(file, text, sizeof text - 1);
  close(file);
  text[length > 0 ? length : 0] = '\0';
  const char* name_end = strrchr(text, ')');  // The state and the parent follow the name.
  return name_end != nullptr && strlen(name_end) > 4 ? atoi(name_end + 4) : 0;
}

/// Kills this process's children and returns their ids. A child's id cannot be reused before the
/// child is reaped, so this never kills an unrelated process.
std::vector<pid_t> kill_children() {
  std::vector<pid_t> killed;
  DIR* const processes = opendir("/proc");
  if (processes == nullptr) return killed;
  const pid_t self = getpid();
  while (const dirent* entry = readdir(processes)) {
    const pid_t pid = atoi(entry->d_name);
    if (pid > 0 && parent_of(pid) == self && kill(pid, SIGKILL) == 0) killed.push_back(pid);
  }
  closedir(processes);
  return killed;
}

}  // namespace

int end_descendants(const std::function<void(const rusage&)>& on_reaped) {
  rusage usage{};
  for (int count = 0;;) {
    const pid_t reaped = wait4(-1, nullptr, WNOHANG | __WALL, &usage);
    if (reaped < 0) return count;
    if (reaped > 0) {
      on_reaped(usage);
      continue;
    }
    const std::vector<pid_t> killed = kill_children();
    if (killed.empty()) return count + 1;
    for (const pid_t pid : killed) {
      if (TEMP_FAILURE_RETRY(wait4(pid, nullptr, __WALL, &usage)) == pid) on_reaped(usage);
      ++count;
    }
  }
}

}  // namespace counters::launcher
