#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "proto/runs.hpp"
#include "views/document/numbers.hpp"
#include "views/text/run_parts.hpp"

namespace counters::views {
namespace {

/// CPU time is always recorded, but for a sum it nearly equals wall time, so it is shown only on
/// request.
std::vector<std::string> shown_metrics(const v1::Run& run, const v1::Case& first) {
  std::vector<std::string> names(first.metric_order().begin(), first.metric_order().end());
  const std::string asked = fmt::format("{}", fmt::join(run.spec().events(), ","));
  if (asked.find(kTaskClock) == std::string::npos) std::erase(names, kTaskClock);
  return names;
}

Grid variant_grid(const std::vector<std::string>& metrics, Cases cases, MetricCells& cells) {
  const auto scalar = std::ranges::find(
      cases, "scalar", [](const v1::Case* each) { return parameter_of(*each, "variant"); });
  Grid grid{{{"variant"}}};
  for (const v1::Case* each : cases) grid.rows.push_back({parameter_of(*each, "variant")});
  const auto add_column = [&](const std::string& heading, const auto& cell) {
    grid.columns.push_back({heading, Column::kRight});
    for (std::size_t row = 0; row < cases.size(); ++row)
      grid.rows[row].push_back(cell(*cases[row]));
  };
  for (const std::string& name : metrics) {
    add_column(heading_of(name), [&](const v1::Case& each) {
      const v1::Metric& metric = metric_of(each, name);
      return name == kWallTime ? cells.cell_with_spread(name, metric) : cells.cell(name, metric);
    });
    if (name != kThroughput || scalar == cases.end()) continue;
    add_column("speed-up", [&](const v1::Case& each) {
      return significant(metric_of(**scalar, kWallTime).median() /
                         metric_of(each, kWallTime).median()) +
             "x";
    });
  }
  return grid;
}

std::string size_heading(Cases cases) {
  const v1::Case& first = *cases.front();
  const std::string threads = parameter_of(first, "threads");
  return fmt::format("{} of {}, {} fill{}: per call, {}",
                     first.name().substr(first.name().rfind('/') + 1), parameter_of(first, "type"),
                     parameter_of(first, "fill"), threads == "1" ? "" : ", " + threads + " threads",
                     describe_samples(cases));
}

std::string result_line(Cases cases) {
  const auto agrees = [&](const v1::Case* each) { return each->result() == cases[0]->result(); };
  std::string line = std::ranges::all_of(cases, agrees)
                         ? fmt::format("The sum is {}, verified.", cases[0]->result())
                         : fmt::format("The sums are about {}, verified.", cases[0]->result());
  for (const v1::Case* each : cases) {
    if (each->has_overflows()) {
      line += fmt::format(" {} adds overflowed.", grouped(static_cast<double>(each->overflows())));
    }
  }
  for (const v1::Case* each : cases) {
    for (const std::string& alias : each->aliases()) {
      line += fmt::format(" {} is {} here.", alias, parameter_of(*each, "variant"));
    }
  }
  return line;
}

std::string setup_line(const v1::Case& first, MetricCells& cells) {
  std::vector<std::string> figures;
  for (const std::string& name : first.metric_order()) {
    const auto metric = first.setup().find(name);
    if (metric == first.setup().end() || !metric->second.has_median()) continue;
    if (name == kWallTime) figures.push_back(cells.cell(name, metric->second));
    if (!metric->second.unit().empty() || traits_of(name).origin != MetricTraits::kEvent) continue;
    figures.push_back(cells.cell(name, metric->second) + " " + heading_of(name));
  }
  return fmt::format("Setup, not included above ({}): {}.",
                     parameter_of(first, "fill") == "zero" ? "mapping" : "allocating and filling",
                     fmt::join(figures, ", "));
}

}  // namespace

void add_sum_tables(const v1::Run& run, Cases measured, MetricCells& cells, Document& document) {
  for (auto first = measured.begin(); first != measured.end();) {
    const auto last = std::find_if(first, measured.end(), [&](const v1::Case* each) {
      return parameter_of(*each, "size") != parameter_of(**first, "size");
    });
    const Cases cases(first, last);
    document.insert(document.end(), {"", size_heading(cases),
                                     variant_grid(shown_metrics(run, **first), cases, cells),
                                     result_line(cases), setup_line(**first, cells)});
    first = last;
  }
}

}  // namespace counters::views
