#include "engine/process/core_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <ctime>
#include <sstream>

#include "base/failure.hpp"
#include "engine/process/process_tree.hpp"

namespace counters::engine {
namespace {

/// In /proc/locks, a held lock reads `1: FLOCK ADVISORY WRITE 1234 00:16:789 0 EOF`, where 1234 is
/// the process id and 00:16:789 is the file's device and inode.
std::optional<pid_t> find_lock_holder(const Path& directory) {
  struct stat status {};
  if (stat(directory.c_str(), &status) != 0) return std::nullopt;
  const std::string wanted =
      fmt::format("{:02x}:{:02x}:{}", major(status.st_dev), minor(status.st_dev), status.st_ino);
  std::istringstream lines(read_text("/proc/locks").value_or(""));
  for (std::string line; std::getline(lines, line);) {
    std::istringstream fields(line);
    std::string number, kind, strictness, access, file;
    pid_t process = 0;
    fields >> number >> kind >> strictness >> access >> process >> file;
    if (kind == "FLOCK" && file == wanted && process > 0) return process;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Descriptor> try_lock_core(const Path& root, int first_cpu) {
  Descriptor directory(
      open(cpu_directory(root, first_cpu).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!directory && (errno == EMFILE || errno == ENFILE)) {
    throw Failure(Failure::kBusy, "cannot lock a core: {}", errno_text());
  }
  if (directory && flock(directory.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    return std::nullopt;
  }
  return directory;
}

std::optional<std::string> describe_lock_holder(const Path& root, int first_cpu) {
  const std::optional<pid_t> holder = find_lock_holder(cpu_directory(root, first_cpu));
  if (!holder) return std::nullopt;
  const std::optional<ThreadStatus> status = read_thread_status(fmt::format("/proc/{}", *holder));
  const auto booted = find_number(read_text("/proc/stat").value_or(""), "btime");
  if (!status || !booted) return fmt::format("process {}", *holder);
  const std::time_t started = *booted + status->start_ticks / sysconf(_SC_CLK_TCK);
  std::tm parts{};
  char since[32] = "";
  strftime(since, sizeof since, "%F %T", localtime_r(&started, &parts));
  return fmt::format("{} (process {}, started {}, {})", printable(status->name), *holder, since,
                     status->state == 'T' || status->state == 't'
                         ? "now stopped: continue it with fg or kill -CONT, or end it"
                         : "not stopped");
}

}  // namespace counters::engine
