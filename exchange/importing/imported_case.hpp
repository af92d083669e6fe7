// Collects another tool's figures for one benchmark, compactly, and then makes a Case of them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/evidence/figure.hpp"
#include "counters/v1/run.pb.h"
#include "exchange/importing/value_budget.hpp"
#include "proto/foreign_runs.hpp"

namespace counters::exchange {

inline constexpr std::size_t kMostMetrics = 1000;
/// The start of the note on a value that perf scaled up because the event was multiplexed.
inline constexpr std::string_view kScaledNote = "an estimate: perf scaled it";

/// Makes a figure with the source IMPORTED. If `value` is not finite, the figure has a reason
/// instead.
analysis::Figure imported_figure(std::string_view name, std::string_view unit, double value);

class ImportedCase {
 public:
  /// `recorded` and `budget` must outlive this object.
  ImportedCase(v1::Case& recorded, ValueBudget& budget) : case_(&recorded), budget_(&budget) {}

  void set_parameter(std::string_view name, std::string_view value);
  void add_sample(double iterations, const std::vector<analysis::Figure>& figures,
                  std::size_t line);
  bool has_samples() const { return !rows_.empty(); }
  /// Adds a figure that summarises several samples, such as a mean. Ignored if the metric has
  /// samples of its own. Call it after all add_sample() calls.
  void add_summary(const analysis::Figure& figure, std::size_t line);
  /// Discards wall times of `at_most_ns` or less as not being real measurements, and records
  /// `reason`. Call it after all figures have been added.
  void dismiss_times(double at_most_ns, std::string reason);
  /// Marks the case as failed, which discards all its figures. Only the first failure is kept.
  void fail(std::string_view why);

  /// Computes the case's metrics and returns the case. The samples are stored as Sample messages if
  /// the budget has room for them, and otherwise in the `values` of each metric.
  v1::Case& summarize();
  /// Writes the text from which the run's id is made. Call it after summarize(). The text depends
  /// only on what the file said, not on anything that we derive, phrase or discard, so that ids
  /// stay the same between versions.
  void write_identity(const TextSink& sink) const;

 private:
  using ColumnIndex = std::uint16_t;

  /// What is known of a metric.
  struct Column {
    analysis::Figure kind;  ///< Describes the metric, and holds its first value.
    std::size_t count = 0;  ///< The number of values.
    std::size_t last_row = SIZE_MAX;
    bool is_summary = false;
  };
  /// A sample, whose values are the next `size` of `values_`.
  struct Row {
    std::uint32_t calls = 0, size = 0;
  };

  ColumnIndex column_for(const std::string& name, const analysis::Figure& figure, std::size_t line);
  void add_value(ColumnIndex index, const analysis::Figure& figure);
  bool is_dismissed(const Column& column, double value) const;
  void add_samples_to_case();
  v1::Metric metric_from(const Column& column, const std::vector<double>& values) const;

  v1::Case* case_;
  ValueBudget* budget_;
  std::vector<Column> columns_;  ///< In display order.
  std::map<std::string, ColumnIndex> by_name_;
  std::vector<Row> rows_;
  std::vector<double> values_;
  std::vector<ColumnIndex> value_columns_;  ///< The column of each of `values_`.
  std::optional<double> dismissed_up_to_ns_;
};

}  // namespace counters::exchange
