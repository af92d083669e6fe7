// The parts of a run's view, one for each kind of workload.
#pragma once

#include <span>

#include "views/text/metric_cells.hpp"

namespace counters::views {

using Cases = std::span<const v1::Case* const>;

/// Text such as `median of 12 samples ± 95% interval (2 set aside)`. `cases` must not be empty.
std::string describe_samples(Cases cases);
/// `value` at full precision, for CSV. Empty if the number is missing.
std::string number_field(bool is_present, double value);

/// The short commit, such as `3fa2b1c9e0`, with a plus sign if the work tree was dirty.
std::string commit_text(const v1::Revision& revision);
std::string dirty_field(const v1::Revision& revision);

/// Whether a brief table of the case shows the metric. CPU, user and system time are shown only
/// where they do not simply repeat the wall time.
bool is_informative(const v1::Case& of, const std::string& name);

void add_sum_tables(const v1::Run& run, Cases measured, MetricCells& cells, Document& document);
void add_observed_table(const v1::Case& process, MetricCells& cells, Document& document);
void add_command_tables(Cases measured, MetricCells& cells, Document& document);
/// A row for each benchmark of a suite or an import.
void add_case_table(Cases measured, MetricCells& cells, Document& document);
void add_benchmark_tables(const v1::Comparison& comparison, MetricCells& cells, Document& document);
void add_comparison(const v1::Run& run, MetricCells& cells, Document& document);
Grid comparison_records(const v1::Run& run);
/// Without the verdicts' sentences, which a harness's benchmark tables have.
void add_build_ranking(const v1::Run& run, MetricCells& cells, Document& document);
void add_build_tables(const v1::Run& run, MetricCells& cells, Document& document);
Grid build_records(const v1::Run& run);

}  // namespace counters::views
