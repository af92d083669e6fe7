// Executes commands through counters-launcher, on the CPUs that the calling thread had when it made
// this.
#pragma once

#include <functional>
#include <optional>

#include "engine/command_run.hpp"
#include "engine/error_tail.hpp"
#include "engine/launcher_wire.hpp"

namespace counters::engine {

/// A command that ended badly.
struct CommandFailure : std::exception {
  /// The message gets the last lines of `error_tail`.
  CommandFailure(v1::Error::Code code, const std::string& message, const std::string& error_tail);
  const char* what() const noexcept override { return error.message().c_str(); }
  v1::Error error;
};

/// The file that execvp would take for a name without a slash.
std::optional<std::string> find_in_path(const std::string& name, const std::string& directory,
                                        const std::vector<std::string>& environment);

/// A command whose program has been found.
struct Launch {
  /// `step` is `side` itself, its `prepare` or its `setup`. Throws a WORKLOAD Failure if there is
  /// no such program.
  Launch(const v1::CommandSpec& spec, const v1::Command& side, const v1::Command& step,
         const CommandSetting& setting);
  bool operator==(const Launch&) const = default;

  std::string display, directory, input, program;
  std::vector<std::string> arguments, environment;
};

class Launcher {
 public:
  struct Execution {
    launcher::Outcome outcome;
    std::string error_tail;
    std::optional<std::string> regions;  ///< The lines that it wrote; empty if they were too many.
  };

  /// Pins the calling thread to the place's first CPU. Throws Failure if that is refused.
  Launcher(const Place& place, const CommandSetting& setting);
  /// Returns once every process that was started is gone.
  ~Launcher();

  /// Calls `before_exec` with the process's id. Throws a WORKLOAD Failure if it could not be
  /// started, and a STOPPED CommandFailure if the run was stopped or its lease ended.
  Execution execute(const Launch& launch, const std::function<void(pid_t)>& before_exec);
  /// Also throws a CommandFailure that starts with `kind` unless it exits with 0.
  Execution execute_step(const char* kind, const Launch& step);

 private:
  [[noreturn]] void report_loss(const Launch& launch);
  std::optional<std::string> take_regions() const;

  std::optional<ErrorTail> error_tail_;
  Descriptor control_, regions_;
  int lease_;
  std::chrono::steady_clock::time_point deadline_;
  pid_t pid_ = 0;
  bool reaps_orphans_ = false;
  std::stop_token stop_;
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;
};

/// Throws a CommandFailure that says how the execution ended.
[[noreturn]] void report_bad_end(const std::string& what, const Launcher::Execution& execution,
                                 const char* remedy);

}  // namespace counters::engine
