// Samples the benchmarks of a harness in rounds. Each round gives every benchmark that is still
// undecided one slice on each side, in random order, so a burst of load is spread over them all.
#pragma once

#include "engine/sampling/setting_aside.hpp"
#include "engine/workloads/harness/track.hpp"

namespace counters::engine {

struct SliceSchedule {
  std::optional<std::uint32_t> repeat;  ///< Rounds for each benchmark, in place of a budget.
  std::optional<Nanoseconds>
      budget;  ///< For all benchmarks. By default it follows the first round.
  std::uint32_t most_rounds = 0;
  std::optional<v1::CompareSpec> verdicts;  ///< Without them, nothing is decided early.
};

/// Appends samples to the live lanes of `tracks`, and sets their metrics.
SamplingOutcome sample_slices(Tracks& tracks, Slices& slices, const SliceSchedule& schedule,
                              const ProgressSink& progress);

}  // namespace counters::engine
