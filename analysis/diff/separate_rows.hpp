// The rows of one metric, for benchmarks whose sides were measured separately.
#pragma once

#include "analysis/diff/host_history.hpp"
#include "analysis/diff/matching.hpp"

namespace counters::analysis {

/// A benchmark that has figures on both sides, with what all its metrics share.
class MatchedCases {
 public:
  /// `history_of` must outlive this.
  MatchedCases(const Match& matched, std::uint32_t new_side, const HistoryOf& history_of);

  // Without their metrics.
  v1::CaseSummary base() const;
  v1::CaseSummary changed() const;

  /// Read when it is first needed.
  const HostHistory& history() const;

  Match match;
  std::uint32_t side;

 private:
  const HistoryOf* history_of_;
  mutable std::optional<HostHistory> history_;
};

/// One row for each of `matches`, in order. They share their error rate.
std::vector<v1::Comparison::Row> judge_separate(const std::vector<const MatchedCases*>& matches,
                                                const std::string& metric, double margin);

}  // namespace counters::analysis
