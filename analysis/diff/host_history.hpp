// Picks the stored runs that show how far a case drifts between two of its runs.
#pragma once

#include <functional>

#include "analysis/diff/drift.hpp"
#include "counters/v1/history.pb.h"

namespace counters::analysis {

/// The stored runs of the case with this key.
using HistoryOf = std::function<v1::CaseSummaries(const std::string& key)>;

class HostHistory {
 public:
  /// The other runs on the host that both sides were measured on, in the baseline's configuration.
  /// None if the hosts differ or are unknown.
  HostHistory(const v1::CaseSummary& base, const v1::CaseSummary& changed,
              const std::function<v1::CaseSummaries()>& read_history);

  enum class Figure { kMedian, kMean };
  /// Those that have the metric from the source and in the scope of `kind`.
  std::vector<PastRun> runs_with(const std::string& metric, const v1::Metric& kind,
                                 Figure figure) const;

  /// Between the two sides.
  double distance_seconds() const { return distance_seconds_; }

 private:
  std::vector<v1::CaseSummary> runs_;
  std::vector<int> programs_;
  double distance_seconds_;
};

}  // namespace counters::analysis
