// Executes commands through counters-launcher, on the CPUs that the calling thread had when it made
// this.
#pragma once

#include <functional>
#include <optional>

#include "engine/host/affinity.hpp"
#include "engine/launcher/launcher_wire.hpp"
#include "engine/process/command_setting.hpp"
#include "engine/process/output_pipes.hpp"

namespace counters::engine {

/// The file that execvp would take for a name without a slash.
std::optional<std::string> find_in_path(const std::string& name, const std::string& directory,
                                        const std::vector<std::string>& environment);

/// A command whose program has been found.
struct Launch {
  /// `step` is `side` itself, its `prepare`, `setup` or `cleanup`. Throws a WORKLOAD Failure if
  /// there is no such program.
  Launch(const v1::CommandSpec& spec, const v1::Command& side, const v1::Command& step,
         const CommandSetting& setting);
  bool operator==(const Launch&) const = default;

  std::string display, directory, input, program;
  std::string output;  ///< A file, in place of the launcher's own output.
  std::vector<std::string> arguments, environment;
  std::vector<std::string> chosen_variables;  ///< The names that the user set with --env.
  bool keeps_descendants = false;             ///< They then live as long as the launcher.
  std::size_t kept_output_bytes = 0;          ///< How much of its piped standard output to return.
  std::optional<Nanoseconds> patience;  ///< After this long it is taken to hang, and is killed.
};

class Launcher {
 public:
  struct Execution {
    launcher::Outcome outcome;
    std::string error_tail;                          ///< Without the values of the environment.
    std::optional<bool> wrote_output, wrote_errors;  ///< Known for what goes to our pipes.
    std::optional<std::string> regions;  ///< The lines that it wrote; empty if they were too many.
    std::string output;  ///< The start of its standard output, as far as the Launch asks.
    bool has_hung = false;
  };

  /// Pins the calling thread to the place's first CPU for as long as this lives. Throws Failure if
  /// that is refused.
  Launcher(const Place& place, const CommandSetting& setting);
  /// Returns once every process that was started is gone.
  ~Launcher();

  /// Calls `before_exec` with the process's id. Throws a WORKLOAD Failure if it could not be
  /// started, and a STOPPED Failure if the run was stopped or its lease ended.
  /// If there is a `watch`, it is called while the command runs, and returns when to call it again.
  Execution execute(const Launch& launch, const std::function<void(pid_t)>& before_exec,
                    const std::function<Nanoseconds()>& watch = {});
  /// Also throws a Failure that starts with `kind` unless it exits with 0.
  Execution execute_step(const char* kind, const Launch& step);

  /// The parent of every command, and of their orphans.
  pid_t pid() const { return pid_; }

 private:
  [[noreturn]] void report_loss(const Launch& launch);
  /// Returns whether the command had to be killed.
  bool await_end(const Launch& launch, const Descriptor& process,
                 const std::function<Nanoseconds()>& watch) const;
  std::optional<std::string> take_regions() const;

  void take_written(const Launch& launch, Execution& execution);

  AffinityGuard own_cpus_;
  std::optional<OutputPipes> pipes_;
  std::vector<std::string> environment_;
  bool pipes_output_;
  Descriptor control_, regions_;
  int lease_;
  std::chrono::steady_clock::time_point deadline_;
  pid_t pid_ = 0;
  bool reaps_orphans_ = false;
  std::stop_token stop_;
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;
};

/// Throws a Failure that says how the execution ended.
[[noreturn]] void report_bad_end(const std::string& what, const Launcher::Execution& execution,
                                 const char* remedy);

}  // namespace counters::engine
