#include <fmt/format.h>

#include <algorithm>

#include "proto/runs.hpp"
#include "proto/text.hpp"
#include "run_parts.hpp"

namespace counters::formats {
namespace {

Grid metric_grid(const v1::Case& command, MetricCells& cells) {
  Grid grid{{{"metric"}, {"median", Column::kRight}, {"interval", Column::kRight}}};
  for (const std::string& name : command.metric_order()) {
    const v1::Metric& metric = metric_of(command, name);
    grid.rows.push_back({heading_of(name), cells.cell(name, metric), spread_of(metric)});
  }
  return grid;
}

/// A row for each case, and a column for each metric that any of them has but those `left_out`.
Grid case_grid(Cases cases, const char* heading, std::vector<std::string> metrics,
               const std::set<std::string>& left_out, MetricCells& cells) {
  for (const v1::Case* each : cases) {
    for (const std::string& name : each->metric_order()) {
      if (std::ranges::count(metrics, name) == 0 && !left_out.contains(name))
        metrics.push_back(name);
    }
  }
  Grid grid{{{heading}}};
  for (const std::string& name : metrics)
    grid.columns.push_back({heading_of(name), Column::kRight});
  for (const v1::Case* each : cases) {
    const bool by_path = std::string_view(heading) == "region";
    std::vector<std::string>& row = grid.rows.emplace_back(
        1, by_path ? shortened(parameter_of(*each, "region"), 50) : shortened(each->name(), 70));
    for (const std::string& name : metrics) {
      const v1::Metric& metric = metric_of(*each, name);
      if (!each->metrics().contains(name)) {
        row.emplace_back();
      } else {
        row.push_back(name == kWallTime ? cells.cell_with_spread(name, metric)
                                        : cells.cell(name, metric));
      }
    }
  }
  return grid;
}

}  // namespace

void add_command_tables(Cases measured, MetricCells& cells, Document& document) {
  std::vector<const v1::Case*> regions;
  for (const v1::Case* const& each : measured) {
    if (is_region(*each)) {
      regions.push_back(each);
      continue;
    }
    document.insert(document.end(),
                    {"", each->name(), "Per execution, " + describe_samples({&each, 1}),
                     metric_grid(*each, cells)});
  }
  if (regions.empty()) return;
  document.insert(document.end(), {"", "Regions, each with all its calls in one execution",
                                   case_grid(regions, "region", {kCalls}, {}, cells)});
}

void add_case_table(Cases measured, MetricCells& cells, Document& document) {
  if (measured.empty()) return;
  std::set<std::string> left_out{kFrequency, kCalls};
  if (metric_of(*measured.front(), kWallTime).source() == v1::SOFTWARE) {
    left_out.insert({kUserTime, kSystemTime});  // Their sum, task-clock, is there.
  }
  document.insert(document.end(), {"", "For each, " + describe_samples(measured),
                                   case_grid(measured, "benchmark", {}, left_out, cells)});
}

}  // namespace counters::formats
