#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "proto/runs.hpp"
#include "views/document/numbers.hpp"
#include "views/text/change_cells.hpp"
#include "views/text/run_parts.hpp"

namespace counters::views {
namespace {

Grid metric_grid(const v1::Case& command, MetricCells& cells) {
  Grid grid{{{"metric"}, {"median", Column::kRight}, {"interval", Column::kRight}}};
  for (const std::string& name : command.metric_order()) {
    const v1::Metric& metric = metric_of(command, name);
    if (cells.shows(name, metric, is_informative(command, name)))
      grid.rows.push_back({heading_of(name), cells.cell(name, metric), spread_of(metric)});
  }
  return grid;
}

/// Where the mean time differs from the median.
void add_mean_time(const v1::Case& of, const std::string& subject, Document& document) {
  const v1::Metric& time = metric_of(of, kWallTime);
  const bool is_in_interval = time.low() <= time.mean() && time.mean() <= time.high();
  if (!time.has_mean() ||
      std::abs(time.mean() - time.median()) <= kMeanWorthShowing * time.median() ||
      (is_in_interval && !time.has_tail())) {
    return;
  }
  document.emplace_back(
      fmt::format("{} is {}, {} against the median{}.", subject, quantity(time.mean(), time.unit()),
                  percent_change(time.mean() / time.median()),
                  time.has_tail() ? ": " + tail_text(time.tail(), time.unit()) : ""));
}

/// A row for each figure, where the cases have too many different metrics for a column each.
Grid figure_grid(Cases cases, const char* heading, MetricCells& cells) {
  Grid grid{{{heading}, {"metric"}, {"median", Column::kRight}}};
  for (const v1::Case* each : cases) {
    for (const std::string& name : each->metric_order()) {
      grid.rows.push_back({shortened(each->name(), 60), heading_of(name),
                           cells.cell(name, metric_of(*each, name))});
    }
  }
  return grid;
}

/// Cutting a long command may take out the values that set it apart, so those follow it.
std::string short_name(const v1::Case& of) {
  constexpr std::size_t kLongest = 70;
  std::set<std::string> settings;
  for (const auto& [name, value] : settings_of(of))
    settings.insert(fmt::format("{}={}", name, value));
  if (of.name().size() <= kLongest || settings.empty() || of.name().ends_with(']'))
    return shortened(of.name(), kLongest);
  return fmt::format("{} [{}]", shortened(of.name(), 45),
                     shortened(fmt::to_string(fmt::join(settings, " ")), 22));
}

/// A row for each case, and a column for each metric that any of them has but those `left_out`.
Grid case_grid(Cases cases, const char* heading, std::vector<std::string> metrics,
               const std::set<std::string>& left_out, MetricCells& cells) {
  constexpr std::size_t kMostColumns = 40;
  for (const v1::Case* each : cases) {
    for (const std::string& name : each->metric_order()) {
      if (std::ranges::count(metrics, name) == 0 && !left_out.contains(name))
        metrics.push_back(name);
      if (metrics.size() > kMostColumns) return figure_grid(cases, heading, cells);
    }
  }
  std::erase_if(metrics, [&](const std::string& name) {
    const auto tells = [&](const v1::Case* each) { return is_informative(*each, name); };
    return !cells.shows(name, metric_of(*cases.front(), name), std::ranges::any_of(cases, tells));
  });
  Grid grid{{{heading}}};
  for (const std::string& name : metrics)
    grid.columns.push_back({heading_of(name), Column::kRight});
  for (const v1::Case* each : cases) {
    const bool by_path = std::string_view(heading) == "region";
    std::vector<std::string>& row =
        grid.rows.emplace_back(1, by_path ? shortened(*region_of(*each), 50) : short_name(*each));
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

bool is_informative(const v1::Case& of, const std::string& name) {
  constexpr double kShareThatTells = 0.1;
  const v1::Metric& metric = metric_of(of, name);
  const double wall_ns = metric_of(of, kWallTime).median();
  const double cpu_ns = metric_of(of, kTaskClock).median();
  if (!metric.has_median()) return false;
  if (metric.source() == v1::SIMULATED) return name == kInstructions;
  constexpr double kStartingNs = 500e3;  // A process's start and end are not in its CPU time.
  if (name == kWaiting) return metric.median() > kShareThatTells * wall_ns + kStartingNs;
  if (name == kTaskClock) {
    return std::abs(cpu_ns - wall_ns) >
           kShareThatTells * wall_ns + (is_region(of) ? 0 : kStartingNs);
  }
  if (name == kUserTime || name == kSystemTime) {
    return cpu_ns >= kLeastTickedNs &&
           metric_of(of, kSystemTime).median() > kShareThatTells * cpu_ns;
  }
  return !traits_of(name).follows_time;
}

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
    add_mean_time(*each, "The mean time", document);
  }
  if (regions.empty()) return;
  document.insert(document.end(), {"", "Regions, each with all its calls in one execution",
                                   case_grid(regions, "region", {kCalls}, {}, cells)});
}

void add_observed_table(const v1::Case& process, MetricCells& cells, Document& document) {
  Grid grid{{{"metric"}, {"total", Column::kRight}}};
  for (const std::string& name : process.metric_order()) {
    const v1::Metric& metric = metric_of(process, name);
    if (cells.shows(name, metric, metric.has_median()))
      grid.rows.push_back({heading_of(name), cells.cell(name, metric)});
  }
  document.insert(document.end(),
                  {"With its threads and children. Nothing was repeated, so the figures "
                   "have no interval and get no verdict.",
                   std::move(grid)});
}

void add_case_table(Cases measured, MetricCells& cells, Document& document) {
  if (measured.empty()) return;
  std::set<std::string> left_out{kFrequency, kCalls};
  if (metric_of(*measured.front(), kWallTime).source() == v1::SOFTWARE) {
    left_out.insert({kUserTime, kSystemTime});  // Their sum, task-clock, is there.
  }
  document.insert(document.end(), {"", "For each, " + describe_samples(measured),
                                   case_grid(measured, "benchmark", {}, left_out, cells)});
  for (const v1::Case* each : measured) {
    // A slice is a mean already, and the few that differ are mostly the machine's doing.
    constexpr double kMuchSlower = 1.2;
    const v1::Metric& time = metric_of(*each, kWallTime);
    if (each->has_benchmark() && time.mean() < kMuchSlower * time.median()) continue;
    add_mean_time(*each, "The mean time of " + shortened(each->name(), 70), document);
  }
}

}  // namespace counters::views
