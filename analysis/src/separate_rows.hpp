// The rows of one metric, for benchmarks whose sides were measured separately.
#pragma once

#include "analysis/diff.hpp"
#include "matching.hpp"

namespace counters::analysis {

/// One row for each match, in order. They share their error rate.
std::vector<v1::Comparison::Row> judge_separate(const std::vector<Match>& matches,
                                                const std::string& metric, double margin,
                                                const HistoryOf& history_of);

}  // namespace counters::analysis
