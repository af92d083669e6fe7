// Builds a history from a case's stored summaries: the series of one metric, and their changes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "counters/v1/history.pb.h"

namespace counters::analysis {

struct HistoryOptions {
  std::string metric;            ///< Default: the time.
  std::optional<double> margin;  ///< The largest step to ignore. Default: 1%, or 0.1% for a count.
  bool merges_hosts = false;     ///< Hosts of one CPU model make one series.
  std::vector<std::string> higher;  ///< Metrics that are better when higher, whatever a file says.
};

/// Throws an INVALID Failure if no run has the metric.
v1::History make_history(const v1::CaseSummaries& summaries, const HistoryOptions& options);

}  // namespace counters::analysis
