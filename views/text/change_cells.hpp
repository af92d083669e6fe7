// A comparison's rows as cells and sentences.
#pragma once

#include <optional>
#include <string>

#include "counters/v1/run.pb.h"
#include "views/document/document.hpp"

namespace counters::views {

using ComparisonRow = v1::Comparison::Row;

/// A ratio as a change in percent, such as `+2.5%`.
std::string percent_change(double ratio);
/// The interval of the change. Empty unless the row has both bounds.
std::string change_interval(const ComparisonRow& row);
Column interval_column(const v1::Comparison& comparison);
/// The verdict in a word that suits the metric, such as `slower` for a time, `lower` for a rate and
/// `more` for a count.
std::string verdict_word(const ComparisonRow& row);
/// Like verdict_word, but adds `on average` if the means decided the verdict, because the change
/// shown beside it is that of the medians.
std::string verdict_cell(const ComparisonRow& row);

// These add the ratio of the means and its interval to CSV records: the columns, and one row's
// fields.
void add_mean_columns(Grid& grid);
void add_mean_fields(const ComparisonRow& row, std::vector<std::string>& fields);

/// The line with the worst verdict. SAME or BETTER is shown as INCONCLUSIVE if there is a
/// --fail-above gate and it has not passed.
std::string overall_line(const v1::Comparison& comparison);
/// The answer to --fail-above.
std::string gate_line(const v1::Comparison& comparison);

/// Text such as `1 execution in 10 took 4.0 times as long`.
std::string tail_text(const v1::Tail& tail, const std::string& unit);

/// A sentence on the row's means. Empty unless they show something that the medians do not.
std::optional<std::string> means_line(const ComparisonRow& row);

/// If a claim that nothing got worse rests on few executions, a sentence on how rare a slow
/// execution would have to be to go unnoticed.
std::optional<std::string> missed_line(const v1::Comparison& comparison);

}  // namespace counters::views
