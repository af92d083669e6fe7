// A comparison's rows as cells and sentences.
#pragma once

#include <string>

#include "counters/v1/run.pb.h"
#include "formats/document.hpp"

namespace counters::formats {

using ComparisonRow = v1::Comparison::Row;

/// `+2.5%`.
std::string percent_change(double ratio);
/// Empty unless it has both bounds.
std::string change_interval(const ComparisonRow& row);
Column interval_column(const v1::Comparison& comparison);
/// `slower` of a time, `lower` of a rate, `more` of a count.
std::string verdict_word(const ComparisonRow& row);
/// The share, or the row's floor where that is more.
std::string applied_limit(const ComparisonRow& row, double share);
/// That of --fail-above, and any floor that rises above it.
std::string gate_limit(const v1::Comparison& comparison);
/// The answer to --fail-above, with the limit as it was applied.
std::string gate_line(const v1::Comparison& comparison, const std::string& limit);

}  // namespace counters::formats
