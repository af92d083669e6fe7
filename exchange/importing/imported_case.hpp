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
/// Starts the note of a value that perf extended from a part of the time.
inline constexpr std::string_view kScaledNote = "an estimate: perf scaled it";

/// Has a reason in place of a value that is not finite.
analysis::Figure imported_figure(std::string_view name, std::string_view unit, double value);

class ImportedCase {
 public:
  /// Both must outlive it.
  ImportedCase(v1::Case& recorded, ValueBudget& budget) : case_(&recorded), budget_(&budget) {}

  void set_parameter(std::string_view name, std::string_view value);
  void add_sample(double iterations, const std::vector<analysis::Figure>& figures,
                  std::size_t line);
  bool has_samples() const { return !rows_.empty(); }
  /// A figure of several samples, for a metric that gets no samples of its own. Follows all
  /// samples.
  void add_summary(const analysis::Figure& figure, std::size_t line);
  /// Times of `at_most_ns` or less are no measurements, for this reason. Follows all figures.
  void dismiss_times(double at_most_ns, std::string reason);
  /// The first failure stands, and takes the place of all figures.
  void fail(std::string_view why);

  /// Gives the case its metrics, and returns it. Its samples become Samples while the budget has
  /// room for them, and else the `values` of its metrics.
  v1::Case& summarize();
  /// After summarize(): the text that the run's id is made of. It has what the file said, and
  /// nothing that we derive, word or dismiss ourselves, so that ids stay the same between versions.
  void write_identity(const TextSink& sink) const;

 private:
  using ColumnIndex = std::uint16_t;

  /// What is known of a metric.
  struct Column {
    analysis::Figure kind;  ///< With the first value.
    std::size_t count = 0;  ///< Of its values.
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
