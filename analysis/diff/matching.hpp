// Which benchmarks of two sides are the same one.
#pragma once

#include <string>
#include <vector>

#include "counters/v1/run.pb.h"

namespace counters::analysis {

struct Benchmark {
  const v1::Run* run;
  const v1::Case* measured;
};

struct Match {
  Benchmark base, changed;
  bool is_guess = false;  ///< Their names end in different numbers, which may be part of the name.
};

struct Matching {
  std::vector<Match> matches;  ///< In the baseline's order.
  std::vector<Benchmark> only_base, only_changed;
  /// Go's count of CPUs, as in `-8`, where it had to be dropped from a side's names.
  std::string base_suffix, changed_suffix;
};

/// By key. Go's keys are also tried without the package and the suffix that one side may lack,
/// and hyperfine's commands by their parameters.
Matching match_benchmarks(const v1::RunSet& base, const v1::RunSet& changed);

}  // namespace counters::analysis
