// The Mann-Whitney test of two independent samples. Plain numbers only.
#pragma once

#include <cstddef>
#include <vector>

namespace counters::analysis {

/// The two-sided p-value. It is exact for up to 50 values a side, or 25 with ties, as in benchstat.
/// Larger samples use the normal approximation, corrected for ties and continuity. Requires at
/// least one value on each side.
double rank_test_p(const std::vector<double>& base, const std::vector<double>& changed);

/// The smallest p that samples of these sizes can give.
double least_rank_p(std::size_t base, std::size_t changed);

/// Adjusts the p-values for multiple comparisons by Holm's method.
std::vector<double> corrected_for_number(const std::vector<double>& p_values);

}  // namespace counters::analysis
