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

/// A program may have chosen its regions' events itself, so the columns are those of all.
Grid region_grid(Cases regions, MetricCells& cells) {
  std::vector<std::string> metrics{kCalls};
  for (const v1::Case* region : regions) {
    for (const std::string& name : region->metric_order()) {
      if (std::ranges::count(metrics, name) == 0) metrics.push_back(name);
    }
  }
  Grid grid{{{"region"}}};
  for (const std::string& name : metrics)
    grid.columns.push_back({heading_of(name), Column::kRight});
  for (const v1::Case* region : regions) {
    std::vector<std::string>& row =
        grid.rows.emplace_back(1, shortened(parameter_of(*region, "region"), 50));
    for (const std::string& name : metrics) {
      const v1::Metric& metric = metric_of(*region, name);
      if (!region->metrics().contains(name)) {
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
                                   region_grid(regions, cells)});
}

}  // namespace counters::formats
