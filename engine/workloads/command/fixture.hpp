// A benchmark's set-ups and clean-ups, and the processes that live between the two.
#pragma once

#include "engine/workloads/command/core_choice.hpp"

namespace counters::engine {

/// Whatever the set-ups leave running ends with this object.
class Fixture {
 public:
  /// Both must outlive this.
  Fixture(const CommandPlan& plan, const CommandSetting& setting)
      : plan_(plan), setting_(setting) {}

  /// Each distinct one once. Throws Failure.
  void set_up(const Place& place, CoreChoice& choice, const ProgressSink& progress);

  /// Moves what the set-ups left running.
  void move_to(const Place& place) const;

  /// Each distinct one once, however the benchmark ended. A failure becomes a warning of `run`, as
  /// the figures are complete by then.
  void clean_up(const Place& place, Nanoseconds time_left, v1::Run& run) const;

 private:
  const CommandPlan& plan_;
  const CommandSetting& setting_;
  std::optional<Launcher> launcher_;
};

}  // namespace counters::engine
