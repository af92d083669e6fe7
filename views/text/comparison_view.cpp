#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "proto/runs.hpp"
#include "views/text/change_cells.hpp"
#include "views/text/run_parts.hpp"

namespace counters::views {
namespace {

const v1::Case& case_named(const v1::Run& run, const std::string& name) {
  const auto found = std::ranges::find(run.cases(), name, &v1::Case::name);
  return found == run.cases().end() ? v1::Case::default_instance() : *found;
}

/// With the marks of the side's own metric, and the median of the pairs.
std::string side_cell(const v1::Case& side, const ComparisonRow& row, bool has_median,
                      double median, MetricCells& cells) {
  v1::Metric metric = metric_of(side, row.metric());
  if (has_median) metric.set_median(median);
  return cells.cell(row.metric(), metric);
}

/// Counts of the work are always of interest. Anything else is only if it has changed, and for a
/// reason other than that the time has.
bool tells_something(const v1::Run& run, const ComparisonRow& row) {
  if (row.verdict() == v1::INCOMPARABLE) return false;
  if (row.source() == v1::ESTIMATED) return row.metric() == kIpc;
  const bool has_changed = row.verdict() == v1::WORSE || row.verdict() == v1::BETTER;
  if (row.source() == v1::SIMULATED && row.metric() != kInstructions)
    return has_changed && row.metric() != kBranches;
  if (row.source() != v1::SOFTWARE && row.metric() != kFrequency) return true;
  return (has_changed || row.metric() == kWaiting) &&
         (is_informative(case_named(run, row.base_case()), row.metric()) ||
          is_informative(case_named(run, row.new_case()), row.metric()));
}

Grid change_grid(const v1::Run& run, std::span<const ComparisonRow* const> rows,
                 MetricCells& cells) {
  Grid grid{{{"metric"},
             {"baseline", Column::kRight},
             {"new", Column::kRight},
             {"change", Column::kRight},
             interval_column(run.comparison()),
             {"verdict"}}};
  for (const ComparisonRow* row : rows) {
    const v1::Metric& changed = metric_of(case_named(run, row->new_case()), row->metric());
    if (!cells.shows(row->metric(), changed, tells_something(run, *row))) continue;
    grid.rows.push_back(
        {heading_of(row->metric()),
         side_cell(case_named(run, row->base_case()), *row, row->has_base(), row->base(), cells),
         side_cell(case_named(run, row->new_case()), *row, row->has_new_(), row->new_(), cells),
         row->has_ratio() ? percent_change(row->ratio()) : "", change_interval(*row),
         row->has_base() || row->has_new_() ? verdict_cell(*row) : ""});
  }
  return grid;
}

std::string verdict_line(const ComparisonRow& row, double margin) {
  const std::string start =
      fmt::format("{}: {}", v1::Verdict_Name(row.verdict()), heading_of(row.metric()));
  if (row.has_reason()) return fmt::format("{}; {}.", start, row.reason());
  if (row.verdict() == v1::SAME) {
    return fmt::format("{} within {:g}% of the baseline.", start, 100 * margin);
  }
  const std::string word = row.unit() == "ns"           ? verdict_word(row)
                           : row.verdict() == v1::WORSE ? "worse"
                                                        : "better";
  const std::string side = fmt::format("{} is {}", shortened(row.new_case(), 60), word);
  if (row.means().decide() && row.means().has_ratio()) {
    return fmt::format("{} {} on average; {}.", start, percent_change(row.means().ratio()), side);
  }
  if (!row.has_ratio()) return fmt::format("{} has no ratio against 0; {}.", start, side);
  const std::string interval = change_interval(row);
  return fmt::format("{} {}{}; {}.", start, percent_change(row.ratio()),
                     interval.empty() ? "" : " (" + interval + ")", side);
}

std::string causes_line(const ComparisonRow& row) {
  std::vector<std::string> causes;
  for (const v1::Comparison::Cause& cause : row.causes()) {
    causes.push_back(fmt::format("{} (about {:.0f}% of the change)", cause.factor(),
                                 10 * std::round(10 * cause.share())));
  }
  return fmt::format("What moved{}: {}.", row.decides() ? "" : " the time",
                     fmt::join(causes, ", "));
}

}  // namespace

void add_comparison(const v1::Run& run, MetricCells& cells, Document& document) {
  std::vector<const ComparisonRow*> all;
  for (const ComparisonRow& row : run.comparison().rows()) all.push_back(&row);
  for (auto first = all.begin(); first != all.end();) {
    const auto last = std::find_if(first, all.end(), [&](const ComparisonRow* row) {
      return row->new_case() != (*first)->new_case();
    });
    const v1::Case& changed = case_named(run, (*first)->new_case());
    const auto kept = std::ranges::count(changed.samples(), false, &v1::Sample::has_set_aside);
    const auto pairs = (*first)->pairs() > 0 ? (*first)->pairs() : kept;
    const auto set_aside = changed.samples_size() - pairs;
    document.insert(document.end(),
                    {"",
                     fmt::format("{} against {}: {} pair{}{}", (*first)->new_case(),
                                 (*first)->base_case(), pairs, pairs == 1 ? "" : "s",
                                 set_aside > 0 ? fmt::format(" ({} set aside)", set_aside) : ""),
                     change_grid(run, {first, last}, cells)});
    const std::span<const ComparisonRow* const> rows(first, last);
    for (const ComparisonRow* row : rows) {
      if (!row->decides()) continue;
      document.emplace_back(verdict_line(*row, run.spec().command().compare().margin()));
      if (const auto means = means_line(*row)) document.emplace_back(*means);
    }
    for (const ComparisonRow* row : rows) {
      if (!row->causes().empty()) document.emplace_back(causes_line(*row));
    }
    first = last;
  }
  if (run.spec().command().commands_size() > 2) {
    document.insert(document.end(), {"", overall_line(run.comparison())});
  }
  if (run.comparison().has_gate()) document.emplace_back(gate_line(run.comparison()));
  if (const auto missed = missed_line(run.comparison())) document.emplace_back(*missed);
}

Grid comparison_records(const v1::Run& run) {
  Grid grid{{{"run"}, {"label"}, {"base_case"}, {"new_case"}, {"metric"}, {"unit"}, {"source"}}};
  for (const char* heading : {"base", "new", "ratio", "low", "high", "p", "pairs", "cores"}) {
    grid.columns.push_back({heading, Column::kRight});
  }
  grid.columns.insert(grid.columns.end(), {{"verdict"}, {"decides"}, {"reason"}});
  add_mean_columns(grid);
  for (const ComparisonRow& row : run.comparison().rows()) {
    grid.rows.push_back(
        {run.id(), run.label(), row.base_case(), row.new_case(), row.metric(), row.unit(),
         v1::Source_Name(row.source()), number_field(row.has_base(), row.base()),
         number_field(row.has_new_(), row.new_()), number_field(row.has_ratio(), row.ratio()),
         number_field(row.has_low(), row.low()), number_field(row.has_high(), row.high()),
         number_field(row.has_p(), row.p()), std::to_string(row.pairs()),
         std::to_string(run.comparison().cores()), v1::Verdict_Name(row.verdict()),
         row.decides() ? "yes" : "no", row.reason()});
    add_mean_fields(row, grid.rows.back());
  }
  return grid;
}

}  // namespace counters::views
