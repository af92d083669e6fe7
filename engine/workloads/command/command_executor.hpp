// Executes and counts the commands of a run.
#pragma once

#include <deque>

#include "base/failure.hpp"
#include "engine/metrics/counted_execution.hpp"
#include "engine/metrics/span_figures.hpp"
#include "engine/sampling/sampler.hpp"
#include "engine/workloads/command/command_plan.hpp"
#include "engine/workloads/command/commands.hpp"
#include "engine/workloads/command/core_choice.hpp"
#include "engine/workloads/command/counting_passes.hpp"
#include "engine/workloads/command/region_cases.hpp"

namespace counters::engine {

/// Thrown by a sample once the commands have turned out to use several cores.
struct NeedsMoreCores {
  /// Of each side, if they are all that was executed and had every core. Otherwise none.
  std::vector<CountedExecution> trials;
};

/// Gets the start of what each side printed, once all have been executed. It may throw, to end the
/// sampling.
using CheckOutputs = std::function<void(const std::vector<std::string>&)>;

class CommandExecutor : public Executor {
 public:
  /// Pins the calling thread. Throws Failure. All arguments but `place` must outlive the executor.
  CommandExecutor(const CommandPlan& plan, const Place& place, const CommandSetting& setting,
                  CoreChoice& choice, const ProgressSink& progress, CheckOutputs check_outputs);

  /// The first samples are made from these, in place of executing anything.
  void adopt(std::vector<CountedExecution> trials);

  /// One execution for each pass that the events need. Throws Failure.
  Measurement sample(std::size_t index) override;
  /// The counting passes come here, so that what the command leaves behind is from a real
  /// execution.
  void on_warmed_up() override;
  void on_recorded(std::size_t index, v1::Sample& recorded) override;
  /// Adds what bears on when to stop: what the command wrote, and IPC where a simulated one
  /// decides.
  void on_summarized(std::size_t index, v1::Case& summarized) override;

  /// Adds the conditions, the regions' cases, and warnings about the commands' conduct.
  void finish(v1::Run& run);
  /// Adds what the counting passes give. `budget` is for counts that vary and decide a comparison.
  void add_simulations(v1::Run& run, Nanoseconds budget);

 private:
  struct Side {
    RegionCases regions;
    std::vector<EventRole> roles;
    Launcher::Execution latest;
    int lost_counters = 0;
    v1::Conditions conditions;
    std::optional<CountedExecution> first;  ///< Kept while it may be handed on, or to be used.
  };

  CountedExecution execute_counted(std::size_t index, std::size_t pass);
  CountedExecution execute(std::size_t index, std::size_t pass);
  void add_other_passes(std::size_t index, SpanTotals& span, std::vector<EventRole>& roles);
  bool lacks_instructions() const;

  CoreChoice& choice_;
  bool has_several_cores_;
  CheckOutputs check_outputs_;
  std::vector<std::string> first_outputs_;
  std::deque<Side> sides_;
  bool has_adopted_ = false, has_repeated_ = false;
  Commands commands_;
  ProcessCounter counter_;  ///< After `commands_`, which pins the thread that tries the events.
  CountingPasses passes_;
};

}  // namespace counters::engine
