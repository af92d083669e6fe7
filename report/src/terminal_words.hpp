// The terminal's words, so that a page names a metric, a change or a run as its tables do.
#pragma once

#include <string>
#include <vector>

#include "change_cells.hpp"
#include "counters/v1/history.pb.h"
#include "metric_cells.hpp"

namespace counters::formats {

/// For each point its commit, or its label where the commit does not tell the runs apart. Empty
/// where neither does. The two points around a change always have names, and different ones.
std::vector<std::string> point_names(const v1::History::Series& series);
/// What was set differently at a change, or that the program was the same. Empty if neither.
std::string change_remark(const v1::History::Change& change);
/// A sentence, or empty if the series has no second mode.
std::string second_mode_text(const v1::History::Series& series);

}  // namespace counters::formats
