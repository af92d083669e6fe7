// What all comparisons do with their rows, whether or not the samples are paired.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "counters/v1/run.pb.h"

namespace counters::analysis {

/// With its names, unit, source and medians.
v1::Comparison::Row begin_row(const v1::Case& base, const v1::Case& changed,
                              const std::string& metric);

/// A sign that a command failed although it ended with 0, as a shell does for most of a pipeline.
struct Complaint {
  std::string message;
  bool voids_verdict = false;  ///< It also wrote no output, or was much quicker.
};
std::optional<Complaint> find_complaint(const v1::Case& base, const v1::Case& changed);

/// Why the metric's two values cannot be compared, if so.
std::optional<std::string> find_mismatch(const v1::Case& base, const v1::Case& changed,
                                         const std::string& metric);

// Each leaves the row without where a side is 0.
void set_ratio_of_medians(v1::Comparison::Row& row);
void set_interval(v1::Comparison::Row& row, double low, double high);

/// Of a row that is not judged by pairs, from its ratio and its interval.
void set_verdict(v1::Comparison::Row& row, bool has_changed, double margin);
/// Counts that need no test. The interval spans their extremes.
void judge_exact(const std::vector<double>& base, const std::vector<double>& changed, double margin,
                 v1::Comparison::Row& row);

/// The logarithm of how much worse the new side is, by the means if those decide. It is negative
/// for a gain, and beyond any ratio against zero.
double worsening_of(const v1::Comparison::Row& row);
/// The deciding row that is worst, or if none is WORSE, has changed most. Null if there is none.
const v1::Comparison::Row* find_largest_change(const v1::Comparison& comparison);

/// By side, then by metric with the deciding one first, then from the worst change to the best.
void sort_by_change(v1::Comparison& comparison);

/// For simulated counts of which a side has `few_passes`. The row keeps only its ratio.
void withhold_for_few_passes(v1::Comparison::Row& row);

}  // namespace counters::analysis
