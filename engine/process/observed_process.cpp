#include "engine/process/observed_process.hpp"

#include <poll.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "base/failure.hpp"
#include "engine/process/process_tree.hpp"

namespace counters::engine {
namespace {

void add_tasks(pid_t process, std::set<Task>& tasks) {
  if (process == getpid()) return;
  std::error_code gone;
  for (std::filesystem::directory_iterator thread(fmt::format("/proc/{}/task", process), gone), end;
       thread != end; thread.increment(gone)) {
    if (!tasks.insert({process, std::stoi(thread->path().filename())}).second) continue;
    std::istringstream children(read_text(thread->path() / "children").value_or(""));
    for (pid_t child = 0; children >> child;) add_tasks(child, tasks);
  }
}

std::chrono::system_clock::time_point time_of_start(const ThreadStatus& status) {
  timespec up{};
  clock_gettime(CLOCK_BOOTTIME, &up);
  const std::chrono::milliseconds since_boot(status.start_ticks * 1000 / sysconf(_SC_CLK_TCK));
  return std::chrono::system_clock::now() - std::chrono::seconds(up.tv_sec) -
         Nanoseconds(up.tv_nsec) + since_boot;
}

/// Each thread takes a descriptor for each event.
void allow_most_descriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

ObservedProcess::ObservedProcess(pid_t id)
    : id_(id), handle_(static_cast<int>(syscall(SYS_pidfd_open, id, 0))) {
  const int error = errno;
  const Path folder = fmt::format("/proc/{}", id);
  const std::optional<ThreadStatus> status = read_thread_status(folder);
  if (!status) throw Failure(Failure::kNotFound, "there is no process {}", id);
  const auto process = find_number(read_text(folder / "status").value_or(""), "Tgid");
  if (process.value_or(id) != id)
    throw Failure(Failure::kInvalid, "{} is a thread; give its process, {}", id, *process);
  if (!handle_) report_refusal(error);
  name_ = printable(status->name);
  started_ = time_of_start(*status);
}

void ObservedProcess::report_refusal(int error) const {
  if (error == ESRCH) throw Failure(Failure::kNotFound, "process {} has ended", id_);
  throw Failure(Failure::kWorkload, "cannot attach to process {}: {}{}", id_, errno_text(error),
                error == EACCES || error == EPERM
                    ? "; attach as the user who runs it, or as root, and see counterctl doctor"
                    : "");
}

std::set<Task> ObservedProcess::tasks() const {
  std::set<Task> found;
  add_tasks(id_, found);
  return found;
}

// A thread that starts meanwhile inherits events only if its parent had them, and nothing shows
// which was first. Opening its own could count it twice, so all is begun again.
ObservedProcess::Attachment ObservedProcess::attach(const Open& open,
                                                    const std::function<void()>& close_all) const {
  constexpr int kMostTries = 5;
  allow_most_descriptors();
  for (int tries = 1;; ++tries) {
    const std::set<Task> listed = tasks();
    Attachment attachment;
    std::set<pid_t> refused;
    for (const Task& task : listed) {
      const int error = open(task.thread);
      if (error == 0) attachment.tasks.push_back(task);
      if (error == 0 || error == ESRCH) continue;
      if (task.process == id_ || (error != EACCES && error != EPERM)) report_refusal(error);
      refused.insert(task.process);
    }
    if (attachment.tasks.empty()) report_refusal(ESRCH);
    const bool is_complete = std::ranges::includes(listed, tasks());
    if (!is_complete && tries < kMostTries) {
      close_all();
      continue;
    }
    if (!is_complete)
      attachment.gaps.emplace_back("threads kept starting while attaching, and some may be missed");
    if (!refused.empty()) {
      attachment.gaps.push_back(
          fmt::format("{} of its children run with other rights and are left out, such as {}",
                      refused.size(), *refused.begin()));
    }
    return attachment;
  }
}

bool ObservedProcess::await_end(Nanoseconds patience) const {
  const std::int64_t ns = std::max<std::int64_t>(patience.count(), 0);
  const timespec pause{ns / 1'000'000'000, ns % 1'000'000'000};
  pollfd ended{handle_.get(), POLLIN};
  return ppoll(&ended, 1, &pause, nullptr) > 0;
}

}  // namespace counters::engine
