// Executes commands through counters-launcher, on the CPUs that the calling thread had when it made
// this.
#pragma once

#include <functional>
#include <optional>

#include "../launcher/wire.hpp"
#include "engine/command_run.hpp"
#include "error_tail.hpp"

namespace counters::engine {

/// A command that ended badly.
struct CommandFailure : std::exception {
  /// The message gets the last lines of `error_tail`.
  CommandFailure(v1::Error::Code code, const std::string& message, const std::string& error_tail);
  const char* what() const noexcept override { return error.message().c_str(); }
  v1::Error error;
};

/// A command whose program has been found, ready to be sent.
struct Launch {
  /// Throws a WORKLOAD Failure if there is no such program.
  Launch(const v1::Command& command, const std::string& directory, const std::string& input,
         const std::vector<std::string>& environment);

  std::string display, directory, input, program;
  std::uint32_t arguments;
  std::string strings;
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

}  // namespace counters::engine
