// Executes the harnesses of a plan's sides: to list their benchmarks, and to time or count slices.
#pragma once

#include <map>
#include <memory>

#include "engine/harnesses/harness.hpp"
#include "engine/metrics/counted_execution.hpp"
#include "engine/process/temporary_folder.hpp"
#include "engine/simulation/simulation_result.hpp"
#include "engine/workloads/command/commands.hpp"
#include "engine/workloads/command/core_choice.hpp"

namespace counters::engine {

/// A side is the index of a command in the plan.
struct Slice {
  std::size_t side = 0;
  std::vector<const Benchmark*> benchmarks;
  SliceLength length;
  bool is_parallel = false;  ///< It gets all the CPUs that are held.
};

struct SliceOutcome {
  std::vector<SliceResult> results;  ///< One for each benchmark.
  launcher::Outcome process;
  v1::Evidence evidence;
  std::vector<analysis::Figure> events;  ///< Of the whole process.
};

class Slices {
 public:
  /// Pins the calling thread. `plan` and `choice` must outlive this.
  Slices(const CommandPlan& plan, const Place& place, const CommandSetting& setting,
         CoreChoice& choice);

  /// Takes one harness for each side. They are made with tools_for().
  void adopt(std::vector<std::unique_ptr<Harness>> harnesses) { harnesses_ = std::move(harnesses); }
  HarnessTools tools_for(std::size_t side);
  std::size_t sides() const { return harnesses_.size(); }
  Harness& harness(std::size_t side) const { return *harnesses_[side]; }
  Commands& commands() { return *commands_; }
  /// How long the quickest execution took, which is about what starting a harness costs.
  Nanoseconds starting_time() const { return shortest_; }

  /// From now on, parallel slices get `wide` and the others `narrow`. The time `waited` for
  /// those cores counts towards no timeout.
  void move_to(const Place& narrow, const Place& wide, Nanoseconds waited);
  const Place& place(bool is_parallel) const { return is_parallel ? wide_ : narrow_; }

  // Each executes the side's --prepare first. They throw only if that fails or the run is stopped.
  /// The first slice of its benchmarks. It sees all cores, if there is a choice.
  SliceOutcome try_out(const Slice& slice);
  SliceOutcome time(const Slice& slice) { return count(slice, clock_, 0); }
  SliceOutcome count(const Slice& slice, ProcessCounter& counter, std::size_t pass);
  /// With the translator, or else with Valgrind.
  Simulation simulate(const Slice& slice);

 private:
  using Start = std::function<Launcher::Execution(const Launch&)>;
  /// `what` names the work, so that its earlier executions tell how long to wait for it.
  Launcher::Execution execute(Launch launch, const std::optional<std::string>& what,
                              const Start& start, std::size_t benchmarks = 1);
  Launch prepare(const Slice& slice);
  std::optional<std::string> name_of(const Slice& slice) const;
  std::vector<SliceResult> read(const Slice& slice, const Launcher::Execution& execution);

  const CommandPlan& plan_;
  CommandSetting setting_;
  std::chrono::steady_clock::time_point end_;
  int shown_output_;
  CoreChoice& choice_;
  Place narrow_, wide_;
  TemporaryFolder folder_;
  std::optional<Commands> commands_;
  ProcessCounter clock_;
  std::vector<std::unique_ptr<Harness>> harnesses_;
  std::map<std::string, Nanoseconds> longest_;
  Nanoseconds shortest_ = std::chrono::hours(1);
};

}  // namespace counters::engine
