// Counts events per iteration. A pass executes a benchmark with two numbers of iterations, and the
// difference of the two counts is free of all that the program does once.
#pragma once

#include "engine/workloads/harness/track.hpp"

namespace counters::engine {

struct IterationPass {
  std::vector<analysis::Figure> figures;  ///< Per iteration: the events, and their quotients.
  const char* tool = "";                  ///< Of those that are SIMULATED.
  /// Per iteration. It exceeds the harness's time if iterations do work while its timer is paused.
  double cpu_ns = 0;
  std::optional<std::string> failure;  ///< Of the benchmark itself. The pass then has nothing else.
};

enum class Simulating { kNever, kWithoutPmu, kAlways };

/// `slice` has the smaller number of iterations.
IterationPass count_iterations(Slice slice, Slices& slices, ProcessCounter& counter,
                               Simulating simulating);

}  // namespace counters::engine
