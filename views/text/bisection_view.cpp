#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "views/document/numbers.hpp"
#include "views/text/change_cells.hpp"
#include "views/text/run_parts.hpp"
#include "views/text/views.hpp"

namespace counters::views {
namespace {

using BisectStep = v1::Bisection::Step;

std::string step_interval(const BisectStep& step) {
  return step.has_low() && step.has_high()
             ? percent_change(step.low()) + " to " + percent_change(step.high())
             : "";
}

std::string step_text(const BisectStep& step, const std::string& unit) {
  std::string text =
      fmt::format("{} to {}", quantity(step.base(), unit), quantity(step.new_(), unit));
  if (step.has_ratio()) text += ", " + percent_change(step.ratio());
  return step_interval(step).empty() ? text : fmt::format("{} ({})", text, step_interval(step));
}

Grid culprit_grid(const v1::Bisection& result) {
  Grid grid{{{"commit"},
             {"before", Column::kRight},
             {"after", Column::kRight},
             {"change", Column::kRight},
             {fmt::format("{:g}% interval", 100 * result.confidence()), Column::kRight},
             {"subject", Column::kWrapped}}};
  for (const BisectStep& step : result.culprits()) {
    grid.rows.push_back({step.commit().substr(0, 10), quantity(step.base(), result.unit()),
                         quantity(step.new_(), result.unit()),
                         step.has_ratio() ? percent_change(step.ratio()) : "", step_interval(step),
                         step.subject()});
  }
  return grid;
}

}  // namespace

Document describe(const v1::Bisection& result) {
  const BisectStep& ends = result.ends();
  Document document{fmt::format("Over {} commit{} from {:.10} to {:.10}, {}{} went from {}.",
                                result.commits(), result.commits() == 1 ? "" : "s", ends.parent(),
                                ends.commit(), heading_of(result.metric()),
                                result.has_benchmark() ? " of " + result.benchmark() : "",
                                step_text(ends, result.unit())),
                    ""};
  if (result.has_reason())
    document.emplace_back(fmt::format("No culprit: {}.", result.reason()));
  else
    document.insert(document.end(), {result.culprits_size() == 1
                                         ? "The culprit, confirmed against its parent"
                                         : "The culprits, each confirmed against its parent",
                                     culprit_grid(result)});
  for (const BisectStep& range : result.ranges()) {
    document.emplace_back(fmt::format(
        "It went from {} at {:.10}, or at one of these, which could not be tested: {:.10}.",
        step_text(range, result.unit()), range.commit(), fmt::join(range.untested(), ", ")));
  }
  document.emplace_back(fmt::format("{} builds and {} comparison{}.", result.builds(),
                                    result.comparisons(), result.comparisons() == 1 ? "" : "s"));
  if (!result.skipped().empty()) {
    Grid grid{{{"stepped over"}, {"because", Column::kWrapped}}};
    for (const v1::Bisection::Skipped& each : result.skipped())
      grid.rows.push_back({each.commit().substr(0, 10), each.failure()});
    document.insert(document.end(), {"", grid});
  }
  for (const auto* steps : {&result.culprits(), &result.ranges()}) {
    for (const BisectStep& step : *steps)
      document.insert(document.end(),
                      {"", "Next, to find the functions:", CommandLine{step.explain()}});
  }
  return document;
}

Grid records(const v1::Bisection& result) {
  Grid grid{{{"commit"}, {"parent"}, {"subject"}, {"benchmark"}, {"metric"}, {"unit"}}};
  for (const char* heading : {"base", "new", "ratio", "low", "high", "untested"})
    grid.columns.push_back({heading, Column::kRight});
  for (const auto* steps : {&result.culprits(), &result.ranges()}) {
    for (const BisectStep& step : *steps) {
      grid.rows.push_back(
          {step.commit(), step.parent(), step.subject(), result.benchmark(), result.metric(),
           result.unit(), number_field(true, step.base()), number_field(true, step.new_()),
           number_field(step.has_ratio(), step.ratio()), number_field(step.has_low(), step.low()),
           number_field(step.has_high(), step.high()), std::to_string(step.untested_size())});
    }
  }
  return grid;
}

}  // namespace counters::views
