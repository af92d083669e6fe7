// Compares the benchmarks of a harness, each with the baseline's of the same name.
#pragma once

#include <string>
#include <vector>

#include "counters/v1/run.pb.h"

namespace counters::analysis {

/// A benchmark that failed, was skipped or is missing on a side is listed, and blocks the gate.
v1::Comparison compare_benchmarks(const v1::Run& run, const std::vector<std::string>& sides);

/// Gives `whole` the geometric means of `benchmarks`, which are of one side, so that builds can be
/// ranked. It has a sample for each round that all of them took.
void sum_up_benchmarks(const std::vector<const v1::Case*>& benchmarks, v1::Case& whole);

}  // namespace counters::analysis
