#include "engine/process/launcher.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <boost/algorithm/string.hpp>

#include <elf.h>
#include <sys/syscall.h>
#include <csignal>
#include <fstream>

#include "base/command_line.hpp"
#include "base/failure.hpp"
#include "base/quantities.hpp"
#include "engine/launcher/descendants.hpp"
#include "engine/process/redaction.hpp"
#include "engine/process/spawn.hpp"
#include "engine/process/tool.hpp"
#include "proto/runs.hpp"

namespace counters::engine {
namespace {

constexpr off_t kMostRegionBytes = 16 << 20;
/// The service normally ends a run that is out of time, and says why.
constexpr std::chrono::milliseconds kServiceFirst{250};

/// Searched once, so that no execution pays for the search.
std::string find_program(const std::string& name, const std::string& directory,
                         const std::vector<std::string>& environment) {
  if (name.find('/') != std::string::npos) return name;
  if (const auto found = find_in_path(name, directory, environment)) return *found;
  throw Failure(Failure::kWorkload, "program {} is not found in PATH{}", quote_argument(name),
                find_in_path(name, directory, {"PATH=."})
                    ? "; for the one in this folder, write ./" + name
                    : "");
}

/// Why the kernel does not know the program's format.
std::string format_hint(const Path& program) {
  const auto machine_of = [](const Path& file) {
    Elf64_Ehdr header{};
    std::ifstream(file, std::ios::binary).read(reinterpret_cast<char*>(&header), sizeof header);
    return memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 ? header.e_machine : EM_NONE;
  };
  const auto name_of = [](int machine) {
    return machine == EM_X86_64    ? "x86-64"
           : machine == EM_AARCH64 ? "arm64"
                                   : "another architecture";
  };
  const int its = machine_of(program), own = machine_of("/proc/self/exe");
  if (its == EM_NONE || its == own) return "; a script needs a #! line, or --shell";
  return fmt::format("; it is built for {}, so build it for {}, which this machine is",
                     name_of(its), name_of(own));
}

[[noreturn]] void report_failed_start(const Launch& launch, const launcher::Outcome& outcome) {
  const std::string cause = errno_text(outcome.error);
  if (outcome.failed_step == launcher::Step::kDirectory) {
    throw Failure(Failure::kWorkload, "cannot enter {}: {}", quote_argument(launch.directory),
                  cause);
  }
  if (outcome.failed_step == launcher::Step::kInput) {
    throw Failure(Failure::kWorkload, "cannot read {}: {}", quote_argument(launch.input), cause);
  }
  if (outcome.failed_step == launcher::Step::kOutput) {
    throw Failure(Failure::kWorkload, "cannot write {}: {}", quote_argument(launch.output), cause);
  }
  std::string hint =
      outcome.error == ENOEXEC ? format_hint(Path(launch.directory) / launch.program) : "";
  if (outcome.error == ENOENT &&
      access((Path(launch.directory) / launch.program).c_str(), F_OK) == 0) {
    hint = "; the file exists, so its interpreter is missing, or its #! line ends in CRLF";
  }
  throw Failure(Failure::kWorkload, "cannot execute {}: {}{}", quote_argument(launch.program),
                cause, hint);
}

void pin_to(const std::vector<int>& cpus) {
  if (move_thread(cpus)) return;
  throw Failure(Failure::kWorkload,
                "cannot move to CPU {}, which the service granted; choose one of this process's "
                "cpuset with --cpu",
                format_cpu_list(cpus));
}

/// Its message quotes the last lines of `error_tail`.
Failure failure_of_command(Failure::Code code, const std::string& message,
                           const std::string& error_tail) {
  constexpr std::size_t kLines = 20;
  const std::string tail = boost::trim_right_copy(error_tail);
  std::vector<std::string> lines;
  if (!tail.empty()) boost::split(lines, tail, [](char c) { return c == '\n'; });
  std::string text = message + (lines.empty() ? "" : "; its standard error ends:");
  for (std::size_t line = lines.size() - std::min(lines.size(), kLines); line < lines.size();
       ++line) {
    text += "\n" +
            printable(boost::replace_all_copy(boost::trim_right_copy(lines[line]), "\t", "    "));
  }
  return Failure(code, "{}", text).with({message, error_tail});
}

}  // namespace

void report_bad_end(const std::string& what, const Launcher::Execution& execution,
                    const char* remedy) {
  throw failure_of_command(Failure::kWorkload,
                           fmt::format("{} {}{}", shortened(what, 200),
                                       describe_status(execution.outcome.status), remedy),
                           execution.error_tail);
}

std::optional<std::string> find_in_path(const std::string& name, const std::string& directory,
                                        const std::vector<std::string>& environment) {
  const std::string path = find_variable(environment, "PATH").value_or("/bin:/usr/bin");
  std::vector<std::string> folders;
  for (const std::string& folder : boost::split(folders, path, [](char c) { return c == ':'; })) {
    const Path file = Path(directory) / folder / name;
    std::error_code error;
    if (is_regular_file(file, error) && eaccess(file.c_str(), X_OK) == 0)
      return Path(folder) / name;
  }
  return std::nullopt;
}

Launch::Launch(const v1::CommandSpec& spec, const v1::Command& side, const v1::Command& step,
               const CommandSetting& setting)
    : display(step.display()),
      directory(side.directory().empty() ? spec.directory() : side.directory()),
      input(side.input().empty() ? spec.input() : side.input()),
      arguments(step.arguments().begin(), step.arguments().end()),
      environment(setting.environment),
      chosen_variables(spec.variables().begin(), spec.variables().end()) {
  if (&step == &side && setting.capture < 0) {
    if (spec.output() == v1::TO_NULL) output = "/dev/null";
    if (spec.output() == v1::TO_FILE) output = spec.output_file();
  }
  if (input.empty() || &step != &side) input = "/dev/null";
  std::error_code missing;
  if (spec.output() == v1::TO_FILE && !output.empty() &&
      is_regular_file(Path(directory) / input, missing) &&
      equivalent(Path(directory) / output, Path(directory) / input, missing)) {
    throw Failure(Failure::kWorkload, "the output would replace the input {}",
                  quote_argument(input));
  }
  // Makefiles and scripts take their folder from PWD.
  if (!side.directory().empty() && find_variable(environment, "PWD"))
    set_variable(environment, "PWD=" + directory);
  for (const std::string& variable : side.environment()) set_variable(environment, variable);
  set_variable(environment, fmt::format("{}={}", kEnclosingRunVariable, setting.run_id));
  program = find_program(arguments.front(), directory, environment);
}

Launcher::Launcher(const Place& place, const CommandSetting& setting)
    : environment_(setting.environment),
      pipes_output_(setting.output < 0 && setting.capture < 0),
      regions_(memfd_create("regions", MFD_CLOEXEC)),
      lease_(setting.lease),
      deadline_(std::chrono::steady_clock::now() + setting.lease_duration + kServiceFirst),
      stop_(setting.stop) {
  if (setting.output < 0 || setting.capture >= 0)
    pipes_.emplace(place.all(), bytes_for_redaction(environment_));
  fcntl(regions_.get(), F_SETFL, O_APPEND);
  auto [own, launchers] = socket_pair();
  control_ = std::move(own);
  // In case the launcher itself is killed. A process may have inherited children from a shell that
  // it replaced, and could not tell those from the command's.
  siginfo_t ignored{};
  reaps_orphans_ = waitid(P_ALL, 0, &ignored, WEXITED | WNOHANG | WNOWAIT) != 0 &&
                   prctl(PR_SET_CHILD_SUBREAPER, 1) == 0;
  pin_to(place.cpus);
  int output = setting.capture >= 0 ? setting.capture : setting.output;
  if (pipes_ && pipes_output_) output = pipes_->output_end();
  pid_ = spawn_helper(helper_program("counters-launcher"),
                      {-1, output, pipes_ ? pipes_->error_end() : STDERR_FILENO, launchers.get(),
                       lease_, regions_.get()});
  move_thread({place.cpus.front()});
  on_stop_.emplace(stop_, [this] { shutdown(control_.get(), SHUT_WR); });
}

Launcher::~Launcher() {
  on_stop_.reset();
  shutdown(control_.get(), SHUT_WR);
  TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
  if (reaps_orphans_) launcher::end_descendants([](const rusage&) {});
}

void Launcher::report_loss(const Launch& launch) {
  pollfd lease{lease_, POLLRDHUP};
  if (!stop_.stop_requested() && poll(&lease, 1, 0) <= 0 &&
      std::chrono::steady_clock::now() < deadline_) {
    throw Failure(Failure::kWorkload, "the launcher was killed, and with it the command");
  }
  Execution cut_short;
  take_written(launch, cut_short);
  throw failure_of_command(Failure::kStopped,
                           "the lease ended during " + shortened(launch.display, 200),
                           cut_short.error_tail);
}

void Launcher::take_written(const Launch& launch, Execution& execution) {
  if (!pipes_) return;
  OutputPipes::Written written = pipes_->take();
  execution.output = std::move(written.output);
  execution.error_tail = redacted_tail(written.error_tail, environment_, launch.chosen_variables);
  execution.wrote_errors = !written.error_tail.empty();
  if (pipes_output_ && launch.output.empty()) execution.wrote_output = written.output_bytes > 0;
}

std::optional<std::string> Launcher::take_regions() const {
  const off_t size = lseek(regions_.get(), 0, SEEK_END);
  if (size <= 0) return "";
  std::string lines(std::min(size, kMostRegionBytes), '\0');
  const bool is_whole = pread(regions_.get(), lines.data(), lines.size(), 0) == size;
  return ftruncate(regions_.get(), 0) == 0 && is_whole ? std::optional(std::move(lines))
                                                       : std::nullopt;
}

bool Launcher::await_end(const Launch& launch, const Descriptor& process,
                         const std::function<Nanoseconds()>& watch) const {
  const auto began = std::chrono::steady_clock::now();
  for (pollfd answer{control_.get(), POLLIN}; (watch || launch.patience) && answer.revents == 0;) {
    if (launch.patience && std::chrono::steady_clock::now() - began > *launch.patience)
      return syscall(SYS_pidfd_send_signal, process.get(), SIGKILL, nullptr, 0) == 0;
    const timespec pause{
        .tv_nsec = (watch ? watch() : Nanoseconds(std::chrono::milliseconds(250))).count()};
    ppoll(&answer, 1, &pause, nullptr);
  }
  return false;
}

Launcher::Execution Launcher::execute(const Launch& launch,
                                      const std::function<void(pid_t)>& before_exec,
                                      const std::function<Nanoseconds()>& watch) {
  const int control = control_.get();
  pid_t pid = 0;
  std::string strings =
      launch.directory + '\0' + launch.input + '\0' + launch.output + '\0' + launch.program + '\0';
  for (const std::string& argument : launch.arguments) strings += argument + '\0';
  for (const std::string& variable : launch.environment) strings += variable + '\0';
  const launcher::Request request{launch.keeps_descendants,
                                  static_cast<std::uint32_t>(launch.arguments.size()),
                                  static_cast<std::uint32_t>(strings.size()),
                                  Nanoseconds(deadline_.time_since_epoch()).count()};
  if (!launcher::send_whole(control, &request, sizeof request) ||
      !launcher::send_whole(control, strings.data(), strings.size()) ||
      !launcher::receive_whole(control, &pid, sizeof pid)) {
    report_loss(launch);
  }
  if (pid < 0) throw Failure(Failure::kWorkload, "cannot start a process: {}", errno_text(-pid));
  // Unlike a process id, this never comes to mean another process.
  const Descriptor process(launch.patience ? static_cast<int>(syscall(SYS_pidfd_open, pid, 0))
                                           : -1);
  if (pipes_) pipes_->keep_output(launch.kept_output_bytes);
  before_exec(pid);
  Execution execution;
  if (!launcher::send_whole(control, "", 1)) report_loss(launch);
  execution.has_hung = await_end(launch, process, watch);
  if (!launcher::receive_whole(control, &execution.outcome, sizeof execution.outcome)) {
    report_loss(launch);
  }
  if (execution.outcome.failed_step != launcher::Step::kNone) {
    report_failed_start(launch, execution.outcome);
  }
  take_written(launch, execution);
  execution.regions = take_regions();
  return execution;
}

Launcher::Execution Launcher::execute_step(const char* kind, const Launch& step) {
  Execution execution = execute(step, [](pid_t) {});
  if (execution.outcome.status != 0)
    report_bad_end(fmt::format("{} {}", kind, step.display), execution, "");
  return execution;
}

}  // namespace counters::engine
