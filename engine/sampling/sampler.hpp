// Takes samples of several cases in interleaved rounds, and repeats the disturbed ones. What a
// sample executes is the executor's job.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/host/surroundings.hpp"
#include "engine/progress.hpp"
#include "engine/sampling/executor.hpp"

namespace counters::engine {

struct SamplingOutcome {
  std::uint32_t next_round = 0;
  bool were_long = false;  ///< As Rounds::are_long().
  /// Why each sample that is in the metrics although it was disturbed would have been set aside.
  std::vector<std::string> kept_disturbances;
  /// The command whose samples seemed disturbed far more often than another's. None was set aside.
  std::optional<std::string> one_sided;
};

/// Appends samples to `cases` and sets their metrics.
SamplingOutcome take_samples(const std::vector<v1::Case*>& cases, Executor& executor,
                             Surroundings& surroundings, const Schedule& schedule,
                             const ProgressSink& progress);

/// The same for commands that are compared with the first. A disturbed sample is set aside with its
/// partner, and without `repeat`, sampling stops as soon as the comparison is decided.
SamplingOutcome take_pairs(const std::vector<v1::Case*>& cases, Executor& executor,
                           Surroundings& surroundings, const Schedule& schedule,
                           const v1::CompareSpec& spec, const ProgressSink& progress);

}  // namespace counters::engine
