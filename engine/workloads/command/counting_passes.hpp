// The executions in which a tool counts the commands' instructions, apart from the timed ones:
// whether to make any, how many, and with which tool.
#pragma once

#include <cmath>

#include "engine/simulation/simulated_metrics.hpp"
#include "engine/simulation/simulation.hpp"
#include "engine/workloads/command/commands.hpp"

namespace counters::engine {

/// Whether `metric` will come from passes on this machine, so that no timed sample bears on it.
bool comes_from_passes(const std::string& metric, const v1::RunSpec& spec,
                       const std::vector<std::string>& environment);

class CountingPasses {
 public:
  /// All arguments must outlive this.
  CountingPasses(const CommandPlan& plan, const CommandSetting& setting, Commands& commands,
                 const ProgressSink& progress);

  /// A pass must end as the side's latest real execution did. `whole` includes its --prepare.
  void note_execution(std::size_t side, const Launcher::Execution& execution, Nanoseconds whole);

  /// For a machine that cannot count instructions. Makes the passes that nobody asked for, if they
  /// are quick, unless that has been done. Every side must have been executed.
  void count_if_quick();
  /// Where IPC decides the comparison and needs the passes, makes them and adds it.
  void add_deciding_ipc(std::size_t side, v1::Case& summarized);
  /// Makes the passes that were asked for, and puts all counts into the cases. Counts that vary are
  /// repeated for up to `budget`, while that may decide a comparison.
  void add_counts(v1::Run& run, Nanoseconds budget);

 private:
  struct Side {
    Launcher::Execution real;
    Nanoseconds whole{};
    SimulatedCounts counts;
    std::map<std::string, SimulatedCounts> regions;  ///< From the translator, by path.
    bool has_known_user_time = true;
    double least_real_cpu_ns = HUGE_VAL, most_pass_cpu_ns = 0;
  };

  Nanoseconds time_left() const;
  Nanoseconds expected_round() const;
  void take_pass(std::size_t index);
  bool needs_pass(const Side& side) const;
  void count_as_asked();
  void refuse_idle_passes();
  SimulatedCounts region_counts(const v1::Case& region);
  v1::Scope ipc_scope() const;
  void add_to_command(v1::Case& command);
  void add_until_decided(const std::vector<v1::Case*>& commands, Nanoseconds budget);
  void explain_absence(v1::Run& run) const;

  const v1::RunSpec& spec_;
  const std::string& deciding_;
  const CommandSetting& setting_;
  Commands& commands_;
  const ProgressSink& progress_;
  std::chrono::steady_clock::time_point end_;
  analysis::PassCounts needed_;
  std::vector<std::string> names_;
  std::vector<Side> sides_;
  bool uses_translator_, passes_decide_, are_asked_;
  bool has_tried_unasked_ = false, has_tried_valgrind_ = false;
  const char* why_left_out_ = nullptr;  ///< Of passes that would have been made unasked.
};

}  // namespace counters::engine
