// The figures that a comparison's verdicts rest on, for sentences and plots alike.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "counters/v1/run.pb.h"

namespace counters::report {

using ComparedRows = std::vector<const v1::Comparison::Row*>;

struct JudgedChange {
  std::optional<double> base, changed, ratio, low, high;
};

/// The change of the means if they alone gave the row its verdict, else the change of the medians.
JudgedChange judged_change(const v1::Comparison::Row& row);

/// How far the judged ratio is from 1, in either direction. Infinite for a row that is better or
/// worse but has no ratio because a side is 0.
double change_size(const v1::Comparison::Row* row);

/// `10% of its executions cost 4.00 times as much`, if that is why the row is worse. Else empty.
std::string slow_tail_text(const v1::Comparison::Row& row);

/// The rows of the deciding metric: one for each benchmark and new side.
ComparedRows deciding_rows(const v1::Comparison& comparison);

/// Picks, for each new side, the row that changed most. Keeps at most `most` rows, preferring those
/// that are worse and then those that changed most. The result is in the order of the sides.
ComparedRows most_changed_sides(ComparedRows rows, std::size_t most);

}  // namespace counters::report
