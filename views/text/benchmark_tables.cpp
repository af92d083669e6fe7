// The tables for a comparison of many benchmarks, from a suite or from separately measured results.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include <fmt/ranges.h>

#include "base/text.hpp"
#include "proto/runs.hpp"
#include "views/document/numbers.hpp"
#include "views/text/change_cells.hpp"
#include "views/text/run_parts.hpp"
#include "views/text/views.hpp"

namespace counters::views {
namespace {

constexpr std::size_t kLongestShownName = 70;

std::string p_text(const ComparisonRow& row) {
  if (!row.has_p()) return "";
  return row.p() < 0.001 ? "<0.001" : fmt::format("{:.3f}", row.p());
}

std::string samples_text(const ComparisonRow& row) {
  if (!row.has_base_samples()) return row.pairs() > 0 ? std::to_string(row.pairs()) : "";
  return row.base_samples() == row.new_samples()
             ? std::to_string(row.base_samples())
             : fmt::format("{}+{}", row.base_samples(), row.new_samples());
}

/// A harness's benchmark drops out once it has passed the gate, often before it has a verdict.
bool is_only_within_limit(const v1::Comparison& comparison, const ComparisonRow& row) {
  return comparison.of_harness() && row.verdict() == v1::INCONCLUSIVE &&
         row.gate() == v1::Comparison::PASSED;
}

std::string counts_line(const v1::Comparison::Total& total, std::uint32_t within_limit) {
  std::string line = fmt::format("{} better, {} worse", total.better(), total.worse());
  for (const auto& [count, word] : {std::pair{total.same(), "the same"},
                                    {within_limit, "within the limit"},
                                    {total.inconclusive() - within_limit, "inconclusive"},
                                    {total.incomparable(), "incomparable"}}) {
    if (count > 0) line += fmt::format(", {} {}", count, word);
  }
  return line + (total.hidden() > 0
                     ? fmt::format("; {} under the threshold not shown.", total.hidden())
                     : ".");
}

std::string in_side(const v1::Comparison& comparison, const v1::Comparison::Unmatched& of) {
  const bool names_side = of.has_side() && of.side() < std::size_t(comparison.sides_size());
  return names_side ? " in " + comparison.sides(int(of.side())) : "";
}

class BenchmarkTables {
 public:
  BenchmarkTables(const v1::Comparison& comparison, MetricCells& cells, Document& document)
      : comparison_(comparison), cells_(cells), document_(document) {
    for (const ComparisonRow& row : comparison.rows()) rows_[row.side()].push_back(&row);
    for (const v1::Comparison::Total& total : comparison.totals()) {
      if (total.metric() == comparison.metric()) totals_[total.side()] = &total;
    }
  }

  void add() {
    for (int side = 1; side < comparison_.sides_size(); ++side) {
      add_deciding(side);
      add_same_instructions(side);
      add_others(side);
    }
    add_unmatched();
    document_.emplace_back("");
    for (std::size_t index = 0; index < reasons_.size(); ++index) {
      document_.emplace_back(fmt::format("[{}] {}", index + 1, reasons_[index]));
    }
    add_drift();
    document_.emplace_back(overall_line(comparison_));
    if (comparison_.has_gate()) document_.emplace_back(gate_line(comparison_));
    if (const auto missed = missed_line(comparison_)) document_.emplace_back(*missed);
  }

 private:
  std::string figure(const ComparisonRow& row, bool is_present, double value, v1::Source source,
                     const std::string& tool) {
    if (!is_present) return "n/a";
    v1::Metric metric;
    metric.set_median(value);
    metric.set_unit(row.unit());
    metric.set_source(source);
    if (!tool.empty()) metric.set_tool(tool);
    return cells_.cell(row.metric(), metric);
  }

  std::string verdict_with_reason(const ComparisonRow& row) {
    if (is_only_within_limit(comparison_, row)) return "within the limit";
    std::string word = row.optimised_away() ? "optimised away" : verdict_cell(row);
    // For a harness's many benchmarks, the interval says as much as a note on each resolution.
    if (!row.has_reason() || (comparison_.of_harness() && row.has_resolution())) return word;
    const auto [number, is_new] = reason_numbers_.try_emplace(row.reason(), reasons_.size() + 1);
    if (is_new) reasons_.push_back(row.reason());
    return fmt::format("{} [{}]", word, number->second);
  }

  std::vector<std::string> cells_of(const ComparisonRow& row) {
    return {shortened(row.name(), kLongestShownName),
            figure(row, row.has_base(), row.base(), row.base_source(), row.base_tool()),
            figure(row, row.has_new_(), row.new_(), row.new_source(), row.new_tool()),
            row.has_ratio() ? percent_change(row.ratio()) : "",
            change_interval(row),
            comparison_.of_harness() && cells_.is_brief() ? "" : p_text(row),
            comparison_.of_harness() && cells_.is_brief() ? "" : samples_text(row),
            verdict_with_reason(row)};
  }

  Grid empty_grid() const {
    return {{{"benchmark"},
             {"baseline", Column::kRight},
             {"new", Column::kRight},
             {"change", Column::kRight},
             interval_column(comparison_),
             {"p", Column::kRight},
             {"n", Column::kRight},
             {"verdict"}}};
  }

  void add_deciding(int side) {
    Grid grid = empty_grid();
    ComparisonRow kind;
    Document of_means;
    std::uint32_t within_limit = 0;
    for (const ComparisonRow* row : rows_[side]) {
      if (row->metric() != comparison_.metric()) continue;
      grid.rows.push_back(cells_of(*row));
      if (row->has_ratio()) kind = *row;
      within_limit += is_only_within_limit(comparison_, *row) ? 1 : 0;
      const auto means =
          row->means().decide() || row->means().has_tail() ? means_line(*row) : std::nullopt;
      if (means)
        of_means.emplace_back(
            fmt::format("{}: {}", shortened(row->name(), kLongestShownName), *means));
    }
    if (!document_.empty()) document_.emplace_back("");
    document_.emplace_back(fmt::format("{} against {}: {}", comparison_.sides(side),
                                       comparison_.sides(0), heading_of(comparison_.metric())));
    if (totals_.contains(side)) {
      const v1::Comparison::Total& total = *totals_.at(side);
      const auto mean = [&](bool is_present, double value) {
        return is_present && kind.has_ratio()
                   ? figure(kind, true, value, kind.source(), kind.new_tool())
                   : "";
      };
      const bool sums_up = grid.rows.size() != 1 || total.hidden() > 0;
      if (total.has_ratio() && sums_up) {
        const bool is_of_all = total.in_means() == total.better() + total.worse() + total.same() +
                                                       total.inconclusive() + total.incomparable();
        grid.rows.push_back(
            {is_of_all ? "geometric mean" : fmt::format("geometric mean of {}", total.in_means()),
             mean(total.has_base(), total.base()), mean(total.has_new_(), total.new_()),
             percent_change(total.ratio()), "", "", "", ""});
      }
      document_.emplace_back(without_empty_columns(grid));
      if (sums_up) document_.emplace_back(counts_line(total, within_limit));
      document_.insert(document_.end(), of_means.begin(), of_means.end());
    }
  }

  void add_same_instructions(int side) {
    std::vector<std::string> names;
    for (const ComparisonRow* row : rows_[side]) {
      if (row->same_instructions()) names.push_back(shortened(row->name(), kLongestShownName));
    }
    if (names.empty()) return;
    document_.emplace_back(
        fmt::format("The time changed but the instructions did not, as happens when code or data "
                    "only moves in memory: {}.",
                    fmt::join(names, ", ")));
  }

  /// Adds tables for the other metrics that changed or that the user named. When wall time decides,
  /// metrics that merely follow it are left out, as they would bury the informative ones.
  void add_others(int side) {
    std::vector<std::pair<std::string, Grid>> grids;
    for (const ComparisonRow* each : rows_[side]) {
      const ComparisonRow& row = *each;
      const bool has_changed = row.verdict() == v1::BETTER || row.verdict() == v1::WORSE;
      const bool follows_time =
          traits_of(row.metric()).follows_time || row.source() == v1::ESTIMATED;
      const bool follows_instructions = row.metric() == kBranches && row.source() == v1::SIMULATED;
      const bool tells_something = has_changed && !follows_instructions &&
                                   !(follows_time && comparison_.metric() == kWallTime);
      if (row.metric() == comparison_.metric() ||
          !(tells_something || cells_.was_named(row.metric())))
        continue;
      if (grids.empty() || grids.back().first != row.metric())
        grids.emplace_back(row.metric(), empty_grid());
      grids.back().second.rows.push_back(cells_of(row));
    }
    for (const auto& [metric, grid] : grids) {
      const char* lead = cells_.was_named(metric) ? "Also measured: " : "Also changed: ";
      document_.insert(document_.end(),
                       {"", lead + heading_of(metric), without_empty_columns(grid)});
    }
  }

  void add_unmatched() {
    if (comparison_.unmatched().empty()) return;
    Grid grid{{{"not compared"}, {"because", Column::kWrapped}}};
    for (const v1::Comparison::Unmatched& each : comparison_.unmatched()) {
      const std::string where = in_side(comparison_, each);
      grid.rows.push_back({shortened(each.name(), kLongestShownName - 10),
                           each.has_failure()
                               ? fmt::format("no figures{}: {}", where, each.failure())
                               : "it is not" + where});
    }
    document_.insert(document_.end(), {"", grid});
  }

  void add_drift() {
    for (const bool is_learned : {true, false}) {
      std::vector<double> shares;
      for (const ComparisonRow& row : comparison_.rows()) {
        if (row.decides() && row.has_drift() && row.has_drift_runs() == is_learned) {
          shares.push_back(100 * row.drift());
        }
      }
      if (shares.empty()) continue;
      const std::string least = fmt::format("{:.0f}%", std::ceil(std::ranges::min(shares)));
      const std::string most = fmt::format("{:.0f}%", std::ceil(std::ranges::max(shares)));
      document_.emplace_back(fmt::format(
          "The intervals allow for a drift of {} between runs, {}.",
          least == most ? most : fmt::format("{} to {}", least, most),
          is_learned ? "learned from this host's history"
                     : "assumed because no stored history spans the time between the runs"));
    }
  }

  const v1::Comparison& comparison_;
  MetricCells& cells_;
  Document& document_;
  /// `rows_` and `totals_` are keyed by side.
  std::map<std::uint32_t, std::vector<const ComparisonRow*>> rows_;
  std::map<std::uint32_t, const v1::Comparison::Total*> totals_;
  std::vector<std::string> reasons_;
  std::map<std::string, std::size_t> reason_numbers_;
};

}  // namespace

void add_benchmark_tables(const v1::Comparison& comparison, MetricCells& cells,
                          Document& document) {
  BenchmarkTables(comparison, cells, document).add();
}

Document describe(const v1::Comparison& comparison) {
  Document document;
  MetricCells cells;
  add_benchmark_tables(comparison, cells, document);
  cells.add_notes(document);
  return document;
}

Grid records(const v1::Comparison& comparison) {
  Grid grid{{{"benchmark"}, {"base_side"}, {"new_side"}, {"metric"}, {"unit"}, {"source"}}};
  for (const char* heading : {"base", "new", "ratio", "low", "high", "p", "corrected_p", "drift",
                              "base_samples", "new_samples"}) {
    grid.columns.push_back({heading, Column::kRight});
  }
  grid.columns.insert(grid.columns.end(), {{"verdict"}, {"decides"}, {"reason"}});
  const std::size_t of_reason = grid.columns.size() - 1;
  add_mean_columns(grid);
  for (const ComparisonRow& row : comparison.rows()) {
    grid.rows.push_back(
        {row.name(), comparison.sides(0), comparison.sides(int(row.side())), row.metric(),
         row.unit(), v1::Source_Name(row.source()), number_field(row.has_base(), row.base()),
         number_field(row.has_new_(), row.new_()), number_field(row.has_ratio(), row.ratio()),
         number_field(row.has_low(), row.low()), number_field(row.has_high(), row.high()),
         number_field(row.has_p(), row.p()), number_field(row.has_corrected_p(), row.corrected_p()),
         number_field(row.has_drift(), row.drift()), std::to_string(row.base_samples()),
         std::to_string(row.new_samples()), v1::Verdict_Name(row.verdict()),
         row.decides() ? "yes" : "no", row.reason()});
    add_mean_fields(row, grid.rows.back());
  }
  for (const v1::Comparison::Unmatched& each : comparison.unmatched()) {
    std::vector<std::string>& row = grid.rows.emplace_back(grid.columns.size());
    row.front() = each.name();
    row[of_reason] = fmt::format("no figures{}{}", in_side(comparison, each),
                                 each.has_failure() ? ": " + each.failure() : "");
  }
  return grid;
}

}  // namespace counters::views
