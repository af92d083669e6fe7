// Takes samples of several cases in interleaved rounds, and repeats the disturbed ones. What a
// sample executes is the executor's job.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/host/surroundings.hpp"
#include "engine/progress.hpp"
#include "engine/sampling/setting_aside.hpp"

namespace counters::engine {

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
