// Whether commands that asked for no cores get one or several. docs/commands.md states the rule.
#pragma once

#include "engine/process/launcher.hpp"
#include "engine/workloads/command/command_plan.hpp"

namespace counters::engine {

class CoreChoice {
 public:
  /// All three must outlive this.
  CoreChoice(const CommandPlan& plan, HeldCores& cores, const CommandSetting& setting);

  /// Executes a side's command, and notes whether it uses several cores. The first execution is its
  /// trial, in which it sees them all.
  Launcher::Execution execute(Launcher& launcher, std::size_t side, const Launch& launch,
                              const std::function<void(pid_t)>& before_exec);

  /// Executes on all cores if there is a choice, and draws no conclusion from that.
  Launcher::Execution execute_freely(Launcher& launcher, const Launch& launch);
  /// A set-up sees all cores too, as a server that it starts may size itself to them. A command
  /// that works with such a server counts as parallel.
  Launcher::Execution execute_setup(Launcher& launcher, const Launch& setup);

  /// Whether the commands have to start again, on what take_place() then gives.
  bool needs_more_cores() const;

  /// Where the commands are to run, by what is known so far. It may wait for more cores.
  const Place& take_place();

  /// Whether the commands are on one core, and could have several.
  bool is_open() const { return is_open_; }
  bool is_parallel(std::size_t side) const { return sides_[side].is_parallel; }
  /// Whether a set-up has left a process running.
  bool has_server() const { return has_server_; }
  /// Whether a trial had to do with fewer cores than it would be given, as other runs held some.
  bool was_confined() const { return was_confined_; }

 private:
  struct Side {
    bool is_tried = false, is_parallel = false;
  };
  struct Trial {
    Launcher::Execution execution;
    double overlap = 0;  ///< How much of the time it could have used a second core, from 0 up.
    bool was_confined = false;
  };

  Trial try_out(Launcher& launcher, const Launch& launch,
                const std::function<void(pid_t)>& before_exec);
  bool is_parallel_by_trial(std::size_t side, const Launch& launch, double overlap) const;

  const CommandPlan& plan_;
  HeldCores& cores_;
  const CommandSetting& setting_;
  bool is_open_;  ///< There is a choice, and it has not fallen on several cores.
  std::vector<Side> sides_;
  bool has_server_ = false, was_confined_ = false;
};

/// For work that cannot start again: executes each command once, where there is a choice. Where
/// no warm-up is allowed it takes all cores, which suits any program.
Place choose_place(const CommandPlan& plan, HeldCores& cores, const CommandSetting& setting);

}  // namespace counters::engine
