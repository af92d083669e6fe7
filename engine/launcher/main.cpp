// counters-launcher: starts commands, and kills the processes that they leave behind. A forked
// child's peak memory starts at its parent's size, so this program stays tiny.
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <vector>

#include "engine/launcher/descendants.hpp"
#include "engine/launcher/launcher_wire.hpp"

namespace counters::launcher {
namespace {

/// Indexes into a request's strings.
enum { kDirectory, kInput, kOutput, kProgram, kArguments };

/// The scheduler's times for a process's first thread. Negative if unknown.
struct ThreadTimes {
  std::int64_t running_ns = -1, queued_ns = -1;
};

/// What the child leaves in shared memory before its exec.
struct Start {
  Step failed_step = Step::kNone;
  int error = 0;
  bool was_released = false;
  std::int64_t time_ns = 0;
  ThreadTimes times;
  rusage usage{};
};

std::int64_t read_clock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * 1'000'000'000LL + time.tv_nsec;
}

ThreadTimes times_of(pid_t pid) {
  char text[96];
  snprintf(text, sizeof text, "/proc/%d/schedstat", pid);
  const int file = open(text, O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  const ssize_t length = read(file, text, sizeof text - 1);
  close(file);
  text[std::max<ssize_t>(length, 0)] = '\0';
  const char* second = strchr(text, ' ');
  return second != nullptr ? ThreadTimes{atoll(text), atoll(second)} : ThreadTimes{};
}

void add_usage(const rusage& usage, std::int64_t sign, Usage& total) {
  const auto in_ns = [](timeval time) {
    return time.tv_sec * 1'000'000'000LL + time.tv_usec * 1000;
  };
  total.user_ns += sign * in_ns(usage.ru_utime);
  total.system_ns += sign * in_ns(usage.ru_stime);
  total.minor_faults += sign * usage.ru_minflt;
  total.major_faults += sign * usage.ru_majflt;
  total.waits += sign * usage.ru_nvcsw;
  total.preemptions += sign * usage.ru_nivcsw;
  total.blocks += sign * (usage.ru_inblock + usage.ru_oublock);
}

[[noreturn]] void become_command(std::vector<char*>& strings, std::size_t arguments, Start& start) {
  const auto require = [&](bool succeeded, Step step) {
    if (succeeded) return;
    start.error = errno;
    start.failed_step = step;
    _exit(127);
  };
  const pid_t self = getpid();
  char release = 0;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (!send_whole(kControl, &self, sizeof self) || !receive_whole(kControl, &release, 1))
    _exit(127);
  start.was_released = true;
  require(chdir(strings[kDirectory]) == 0, Step::kDirectory);
  const int input = open(strings[kInput], O_RDONLY | O_NOCTTY | O_CLOEXEC);
  require(input >= 0 && dup2(input, STDIN_FILENO) == STDIN_FILENO, Step::kInput);
  if (*strings[kOutput] != '\0') {
    const int output =
        open(strings[kOutput], O_WRONLY | O_CREAT | O_TRUNC | O_NOCTTY | O_CLOEXEC, 0666);
    require(output >= 0 && dup2(output, STDOUT_FILENO) == STDOUT_FILENO, Step::kOutput);
  }
  dup2(kRegions, regions_in_command());
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  start.times = times_of(self);
  getrusage(RUSAGE_SELF, &start.usage);
  start.time_ns = read_clock(CLOCK_MONOTONIC);
  execve(strings[kProgram], &strings[kArguments], &strings[kArguments + arguments + 1]);
  require(false, Step::kExec);
  abort();
}

void clear_signals(int child_signals) {
  signalfd_siginfo ignored{};
  while (read(child_signals, &ignored, sizeof ignored) > 0) continue;
}

/// Reaps the children that have ended. Returns whether any are still alive.
bool reap_orphans() {
  pid_t reaped = 0;
  while ((reaped = waitpid(-1, nullptr, WNOHANG | __WALL)) > 0) continue;
  return reaped == 0;
}

/// Waits for the next request. Meanwhile it reaps any descendants that earlier requests kept alive,
/// because a command that stops such a process may wait for its process id to disappear.
void wait_for_request(int child_signals) {
  for (pollfd watched[] = {{kControl, POLLIN}, {child_signals, POLLIN}};
       watched[0].revents == 0 && reap_orphans();) {
    poll(watched, 2, -1);
    clear_signals(child_signals);
  }
}

/// Makes the kernel kill this process group when the launcher dies, even if no process is left to
/// do the killing. This uses a pipe: when one end is closed, the kernel sends the owner of the
/// other end a signal of the owner's choice, here SIGKILL.
void tie_group_to_launcher() {
  int ends[2];
  if (getpgrp() != getpid() || pipe2(ends, O_CLOEXEC) != 0) return;
  for (const int end : ends) {
    fcntl(end, F_SETOWN, -getpid());
    fcntl(end, F_SETSIG, SIGKILL);
    fcntl(end, F_SETFL, O_ASYNC);
  }
}

class Execution {
 public:
  explicit Execution(int child_signals) : child_signals_(child_signals) {}

  /// Waits for the command to end. Returns false if the engine hangs up, the lease ends or the
  /// deadline passes first.
  bool wait_for(pid_t command, const Start& start, std::int64_t deadline_ns) {
    for (;;) {
      pollfd watched[] = {{child_signals_, POLLIN}, {kControl, POLLRDHUP}, {kLease, POLLRDHUP}};
      const std::int64_t left_ms = (deadline_ns - read_clock(CLOCK_MONOTONIC)) / 1'000'000;
      if (left_ms < 0) return false;
      const std::int64_t queued_before_ns = times_of(getpid()).queued_ns;
      poll(watched, 3, static_cast<int>(std::min<std::int64_t>(left_ms + 1, INT32_MAX)));
      const std::int64_t now_ns = read_clock(CLOCK_MONOTONIC);
      outcome_.launcher_queued_ns = times_of(getpid()).queued_ns - queued_before_ns;
      if (watched[1].revents != 0 || watched[2].revents != 0) return false;
      clear_signals(child_signals_);
      if (!reap_ended(command, start)) continue;
      outcome_.wall_ns = now_ns - start.time_ns;
      return true;
    }
  }

  Outcome finish(const Start& start, bool keeps_descendants) {
    outcome_.stragglers = keeps_descendants
                              ? int{reap_orphans()}
                              : end_descendants([&](const rusage& usage) { account(usage); });
    add_usage(start.usage, -1, outcome_.usage);
    outcome_.failed_step = start.failed_step;
    outcome_.error = start.error;
    outcome_.forked_rss_bytes = start.usage.ru_maxrss * 1024;
    return outcome_;
  }

 private:
  /// Reaps every child that has ended, including orphans. Returns whether the command was one of
  /// them.
  bool reap_ended(pid_t command, const Start& start) {
    for (;;) {
      siginfo_t ended{};
      if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0) return true;
      if (ended.si_pid == 0) return false;
      const bool is_command = ended.si_pid == command;
      if (is_command) read_times(command, start);
      rusage usage{};
      wait4(ended.si_pid, is_command ? &outcome_.status : nullptr, __WALL, &usage);
      account(usage);
      if (is_command) return true;
    }
  }

  void read_times(pid_t command, const Start& start) {
    // Read the process's CPU clock before the first thread's running time. The process's time can
    // then exceed the thread's only if other threads have run.
    clockid_t clock = 0;
    const std::int64_t process_ns =
        clock_getcpuclockid(command, &clock) == 0 ? read_clock(clock) : 0;
    const ThreadTimes times = times_of(command);
    if (times.running_ns <= 0 || start.times.running_ns < 0) return;
    outcome_.running_ns = times.running_ns - start.times.running_ns;
    outcome_.queued_ns = times.queued_ns - start.times.queued_ns;
    outcome_.had_threads = process_ns > times.running_ns;
  }

  void account(const rusage& usage) {
    add_usage(usage, 1, outcome_.usage);
    outcome_.max_rss_bytes = std::max<std::int64_t>(outcome_.max_rss_bytes, usage.ru_maxrss * 1024);
  }

  int child_signals_;
  Outcome outcome_;
};

/// The strings, with a null after the arguments and another after the environment.
std::vector<char*> split_strings(std::vector<char>& bytes, std::size_t arguments) {
  std::vector<char*> strings;
  for (std::size_t at = 0; at < bytes.size(); at += strlen(&bytes[at]) + 1) {
    strings.push_back(&bytes[at]);
    if (strings.size() == kArguments + arguments) strings.push_back(nullptr);
  }
  strings.push_back(nullptr);
  return strings;
}

bool serve_request(int child_signals, Start& start) {
  wait_for_request(child_signals);
  Request request;
  if (!receive_whole(kControl, &request, sizeof request)) return false;
  std::vector<char> bytes(request.string_bytes);
  if (!receive_whole(kControl, bytes.data(), bytes.size())) return false;
  std::vector<char*> strings = split_strings(bytes, request.arguments);
  start = {};
  const pid_t command = fork();
  if (command == 0) become_command(strings, request.arguments, start);
  if (command < 0) {
    const pid_t failure = -errno;
    return send_whole(kControl, &failure, sizeof failure);
  }
  Execution execution(child_signals);
  const bool has_ended = execution.wait_for(command, start, request.deadline_ns);
  const Outcome outcome = execution.finish(start, request.keeps_descendants != 0);
  // If the child died before the engine released it, the protocol is out of step, so stop serving.
  return has_ended && start.was_released && send_whole(kControl, &outcome, sizeof outcome);
}

}  // namespace
}  // namespace counters::launcher

int main() {
  using namespace counters::launcher;
  for (const int descriptor : {kControl, kLease, kRegions}) {
    if (fcntl(descriptor, F_SETFD, FD_CLOEXEC) == 0) continue;
    fputs("counters-launcher is started by counterctl and countersd, not by hand\n", stderr);
    return 2;
  }
  // Block all signals, so that only the closing of its sockets stops the launcher, and it always
  // gets to kill the process tree.
  sigset_t signals;
  sigfillset(&signals);
  sigprocmask(SIG_SETMASK, &signals, nullptr);
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  const int child_signals = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
  void* shared =
      mmap(nullptr, sizeof(Start), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (child_signals < 0 || shared == MAP_FAILED || prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) return 1;
  tie_group_to_launcher();
  while (serve_request(child_signals, *static_cast<Start*>(shared))) continue;
  end_descendants([](const rusage&) {});
}
