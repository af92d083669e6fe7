// From the samples of a run's commands to their comparison.
#pragma once

#include <vector>

#include "counters/v1/run.pb.h"

namespace counters::analysis {

/// The fewest rounds that can give a verdict on `commands`, the baseline included.
std::size_t fewest_pairs(std::size_t commands, const v1::CompareSpec& spec);

/// How many simulations keep the error rate of a comparison of `commands`.
struct PassCounts {
  std::size_t to_be_exact = 0;  ///< If they all agree.
  std::size_t to_be_apart = 0;  ///< Otherwise, before counts that do not overlap are a change.
};
PassCounts passes_needed(std::size_t commands, const v1::CompareSpec& spec);

/// Whether more samples of `commands`, of which the first is the baseline, would be wasted: each
/// has its verdict and its answer to the gate, or can never have one. Requires their metrics.
bool is_decided(const std::vector<v1::Case*>& commands, const v1::CompareSpec& spec);

/// A row for each metric of `base`. `commands` share the error rate.
std::vector<v1::Comparison::Row> compare_metrics(const v1::Case& base, const v1::Case& changed,
                                                 const v1::CompareSpec& spec, std::size_t commands);

/// Every metric of every command, and of the regions that it shares with the baseline.
v1::Comparison compare_cases(const v1::Run& run);

/// Sets the verdict, gate and totals from the rows and failures of a suite's benchmarks.
void conclude_suite(const v1::CompareSpec& spec, v1::Comparison& comparison);

}  // namespace counters::analysis
