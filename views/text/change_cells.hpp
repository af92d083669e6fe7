// A comparison's rows as cells and sentences.
#pragma once

#include <optional>
#include <string>

#include "counters/v1/run.pb.h"
#include "views/document/document.hpp"

namespace counters::views {

using ComparisonRow = v1::Comparison::Row;

/// `+2.5%`.
std::string percent_change(double ratio);
/// Empty unless it has both bounds.
std::string change_interval(const ComparisonRow& row);
Column interval_column(const v1::Comparison& comparison);
/// `slower` of a time, `lower` of a rate, `more` of a count.
std::string verdict_word(const ComparisonRow& row);
/// The same, and `on average` where the change beside it, that of the medians, is not what decided.
std::string verdict_cell(const ComparisonRow& row);

// The means in a row of records.
void add_mean_columns(Grid& grid);
void add_mean_fields(const ComparisonRow& row, std::vector<std::string>& fields);

/// The answer to --fail-above.
/// The gravest verdict, unless that would be good news above a gate that has not passed.
std::string overall_line(const v1::Comparison& comparison);
std::string gate_line(const v1::Comparison& comparison);

/// `1 execution in 10 takes 4.0 times as long`.
std::string tail_text(const v1::Tail& tail, const std::string& unit);

/// A sentence on the row's means, where they tell something that its medians do not.
std::optional<std::string> means_line(const ComparisonRow& row);

/// Where few executions stand behind a claim that nothing got worse: what they may have missed.
std::optional<std::string> missed_line(const v1::Comparison& comparison);

}  // namespace counters::views
