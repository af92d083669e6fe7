// Executes the commands of a plan, whether to time, to count or to profile them.
#pragma once

#include <deque>

#include "engine/process/launcher.hpp"
#include "engine/workloads/command/command_plan.hpp"

namespace counters::engine {

/// A side is the index of a command in the plan.
class Commands {
 public:
  /// Pins the calling thread, as a Launcher does. The commands, but not their --prepare steps, also
  /// get `variables`. `plan` and `setting` must outlive this.
  Commands(const CommandPlan& plan, const Place& place, const CommandSetting& setting,
           std::vector<std::string> variables = {});

  std::size_t size() const { return sides_.size(); }
  Launcher& launcher() { return launcher_; }

  /// Executes the side's --prepare, and returns the command to execute next. Throws Failure if that
  /// step fails.
  const Launch& prepare(std::size_t side);
  /// Looks for the program on first use, since --prepare may have made it. Throws Failure if it is
  /// missing.
  const Launch& launch(std::size_t side);

  /// Throws Failure if the execution failed, unless the plan accepts failures.
  void check(std::size_t side, const Launcher::Execution& execution);
  /// Records for warnings() that the execution is part of the result.
  void keep(std::size_t side, const Launcher::Execution& execution);
  /// Records how the side is executed, and what identifies its program and variables.
  void add_conditions(std::size_t side, v1::Case& measured);
  /// About failures that were accepted, and processes that were left running.
  std::vector<v1::Warning> warnings(std::size_t side, const std::string& name) const;

 private:
  struct Side {
    std::optional<Launch> command, prepare;
    int failures = 0, stragglers = 0;
  };

  const v1::CommandSpec& spec_;
  const CommandSetting& setting_;
  bool has_automatic_cores_;
  std::vector<std::string> variables_;
  std::deque<Side> sides_;
  Launcher launcher_;
};

}  // namespace counters::engine
