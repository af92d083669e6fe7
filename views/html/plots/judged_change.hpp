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

/// Of the means where those alone gave the row its verdict, else of the medians.
JudgedChange judged_change(const v1::Comparison::Row& row);

/// How far the judged ratio is from 1, in either direction. A verdict against zero is farthest.
double change_size(const v1::Comparison::Row* row);

/// `10% of its executions cost 4.00 times as much`, if that is why the row is worse. Else empty.
std::string slow_tail_text(const v1::Comparison::Row& row);

/// One for each benchmark and new side.
ComparedRows deciding_rows(const v1::Comparison& comparison);

/// Of each new side, its row that changed most. At most `most`, in the order of the sides: first
/// choice goes to those that are worse, then to those that changed most.
ComparedRows most_changed_sides(ComparedRows rows, std::size_t most);

}  // namespace counters::report
