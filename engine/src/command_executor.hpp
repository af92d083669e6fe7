// Executes and counts the commands of a run.
#pragma once

#include <deque>

#include "counters/process.hpp"
#include "engine/command_plan.hpp"
#include "engine/launcher.hpp"
#include "engine/span_figures.hpp"
#include "proto/failure.hpp"
#include "region_cases.hpp"

namespace counters::engine {

class CommandExecutor : public Executor {
 public:
  /// Pins the calling thread, and executes the set-ups. Throws CommandFailure or Failure.
  CommandExecutor(const CommandPlan& plan, const Place& place, const CommandSetting& setting,
                  const ProgressSink& progress);

  /// One execution for each pass that the events need. Throws CommandFailure or Failure.
  Measurement sample(std::size_t index) override;
  void on_recorded(std::size_t index, v1::Sample& recorded) override;

  /// Adds the regions' cases, and warnings about the commands' conduct.
  void finish(v1::Run& run);
  /// For each case, regions included.
  void add_simulations(v1::Run& run, const ProgressSink& progress);

 private:
  struct Side {
    Launch command;
    RegionCases regions;
    std::optional<Launch> prepare;
    std::vector<EventRole> roles;
    Launcher::Execution latest;
    int failures = 0, stragglers = 0, lost_counters = 0;
  };

  struct Pass {
    Launcher::Execution execution;
    Reading reading;
    std::optional<double> before_hz, after_hz;
  };

  void prepare(Side& side);
  Pass execute(Side& side, std::size_t pass);
  void add_other_passes(Side& side, SpanTotals& span, std::vector<EventRole>& roles);

  bool ignores_failure_;
  double cores_;
  std::deque<Side> sides_;
  Launcher launcher_;
  ProcessCounter counter_;  ///< After the launcher, which pins the thread that tries the events.
};

}  // namespace counters::engine
