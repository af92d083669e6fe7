// Measures commands that are harnesses by their own benchmarks. docs/harnesses.md has the method.
#pragma once

#include "engine/workloads/harness/track.hpp"

namespace counters::engine {

class HarnessRun {
 public:
  /// Pins the calling thread. All arguments but `setting` must outlive this.
  HarnessRun(const CommandPlan& plan, HeldCores& cores, CoreChoice& choice,
             const CommandSetting& setting, const ProgressSink& progress);

  // Each lists the benchmarks, and returns false if the commands turn out to have none.
  bool list_by_program();
  /// `outputs` are what the commands printed.
  bool list_by_output(const std::vector<std::string>& outputs);

  /// The run has its comparison. It is FAILED if a benchmark failed, but keeps the others' figures.
  v1::Run measure() &&;

 private:
  bool list(std::vector<std::unique_ptr<Harness>> harnesses);
  void sample(Tracks& tracks, const v1::CompareSpec& verdicts, v1::Run& run);

  const CommandPlan& plan_;
  HeldCores& cores_;
  CoreChoice& choice_;
  CommandSetting setting_;
  const ProgressSink& progress_;
  Slices slices_;
  v1::HarnessSpec selection_ = plan_.spec.command().harness();
  std::vector<std::vector<Benchmark>> listed_;
};

}  // namespace counters::engine
