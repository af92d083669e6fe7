// Executes and records rounds of samples. When to stop, and what to set aside, is the caller's.
#pragma once

#include "analysis/evidence/recorder.hpp"
#include "engine/host/surroundings.hpp"
#include "engine/progress.hpp"
#include "engine/sampling/pace.hpp"

namespace counters::engine {

class Rounds {
 public:
  /// Executes the warm-up. At least `fewest` rounds are planned, however small the budget.
  Rounds(const std::vector<v1::Case*>& cases, Executor& executor, Surroundings& surroundings,
         const Schedule& schedule, std::uint32_t fewest, const ProgressSink& progress);

  std::uint32_t taken() const { return taken_; }
  /// Whether every sample so far was long, and the schedule spares such samples.
  bool are_long() const { return shortest_ >= kLongSample; }
  bool has_planned_left() const { return pace_.share_done(taken_) < 1; }
  bool may_stop_early() const { return pace_.share_done(taken_) >= schedule_.least_share; }
  void take_planned();
  /// A round of the cases that are `wanted`.
  void take_again(const std::function<bool(std::size_t)>& wanted);

  /// Marks as set aside exactly those samples that were disturbed, by all the evidence so far.
  void mark_disturbed();
  void summarize();

 private:
  void warm_up();
  Measurement measure(std::size_t index);
  void record(std::size_t index, const Measurement& measurement);

  const std::vector<v1::Case*>& cases_;
  Executor& executor_;
  Surroundings& surroundings_;
  const Schedule& schedule_;
  std::uint32_t fewest_;
  const ProgressSink& progress_;
  Pace pace_;
  std::vector<analysis::Recorder> recorders_;
  std::uint32_t taken_ = 0;
  std::optional<Nanoseconds> shortest_;  ///< Kept only where the schedule spares long samples.
};

}  // namespace counters::engine
