// Judges results that were measured at different times. docs/diff.md states the rule.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/diff/host_history.hpp"
#include "counters/v1/history.pb.h"

namespace counters::analysis {

struct Side {
  std::string name;
  v1::RunSet runs;             ///< No two of their cases have one key or name.
  std::size_t superseded = 0;  ///< The older cases that were dropped for that.
};

struct DiffOptions {
  v1::CompareSpec verdicts;  ///< What is left empty takes its default.
  double threshold = 0;      ///< Rows that changed by a smaller share are hidden.
};

/// Each side against the first. Throws an INVALID Failure if no benchmark has the metric.
v1::Comparison diff_sides(const std::vector<Side>& sides, const DiffOptions& options,
                          const HistoryOf& history_of);

}  // namespace counters::analysis
