#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "formats/numbers.hpp"
#include "formats/views.hpp"
#include "proto/quantities.hpp"
#include "proto/runs.hpp"
#include "run_parts.hpp"

namespace counters::formats {
namespace {

void add_header(const v1::Run& run, Document& document) {
  document.emplace_back(fmt::format("Run {}, {}, {}{}", short_id(run.id()),
                                    v1::State_Name(run.state()), local_time(run.submitted()),
                                    run.label().empty() ? "" : ", label " + run.label()));
  if (!run.has_host() || run.cases().empty()) return;
  const auto& cpus = run.cases(0).cpus();
  document.emplace_back(
      fmt::format("{} core{} (CPU {}) of {}{}", cpus.size(), cpus.size() == 1 ? "" : "s",
                  format_cpu_list({cpus.begin(), cpus.end()}),
                  run.host().has_cpu_model() ? run.host().cpu_model() : run.host().architecture(),
                  run.host().virtual_machine() ? ", virtual" : ""));
}

}  // namespace

std::string number_field(bool is_present, double value) {
  return is_present ? fmt::format("{}", value) : "";
}

std::string describe_samples(Cases cases) {
  std::vector<std::uint32_t> kept;
  int set_aside = 0;
  for (const v1::Case* each : cases) {
    kept.push_back(metric_of(*each, kWallTime).samples());
    set_aside += each->samples_size() - static_cast<int>(kept.back());
  }
  const auto [fewest, most] = std::ranges::minmax(kept);
  const std::string count =
      fewest == most ? fmt::format("{}", most) : fmt::format("{}-{}", fewest, most);
  return (most == 1 ? "one sample" : fmt::format("median of {} samples ± 95% interval", count)) +
         (set_aside > 0 ? fmt::format(" ({} set aside)", set_aside) : "");
}

Document describe(const v1::Run& run) {
  Document document;
  add_header(run, document);
  std::vector<const v1::Case*> measured;
  for (const v1::Case& each : run.cases()) {
    if (!each.metrics().empty()) measured.push_back(&each);
  }
  if (measured.empty()) document.emplace_back("No figures for " + summarize_run(run).workload());
  MetricCells cells;
  if (run.has_comparison()) {
    add_comparison(run, cells, document);
  } else if (run.spec().has_command()) {
    add_command_tables(measured, cells, document);
  } else {
    add_sum_tables(run, measured, cells, document);
  }
  cells.add_notes(document);
  return document;
}

Document describe_troubles(const v1::Run& run) {
  Document document;
  for (const v1::Warning& warning : run.warnings())
    document.emplace_back("Warning: " + warning.message());
  std::istringstream lines(run.has_error() ? "Error: " + run.error().message() : "");
  for (std::string line; std::getline(lines, line);) document.emplace_back(line);
  return document;
}

Grid records(const v1::Run& run) {
  if (run.spec().command().has_compare()) return comparison_records(run);
  Grid grid{{{"run"},
             {"label"},
             {"case"},
             {"key"},
             {"phase"},
             {"metric"},
             {"unit"},
             {"median", Column::kRight},
             {"low", Column::kRight},
             {"high", Column::kRight},
             {"samples", Column::kRight},
             {"cores", Column::kRight},
             {"source"},
             {"scope"},
             {"reason"}}};
  for (const v1::Case& each : run.cases()) {
    for (const auto& [phase, metrics] :
         {std::pair{"call", &each.metrics()}, std::pair{"setup", &each.setup()}}) {
      for (const std::string& name : each.metric_order()) {
        const auto found = metrics->find(name);
        if (found == metrics->end()) continue;
        const v1::Metric& metric = found->second;
        grid.rows.push_back(
            {run.id(), run.label(), each.name(), each.key(), phase, name, metric.unit(),
             number_field(metric.has_median(), metric.median()),
             number_field(metric.has_low(), metric.low()),
             number_field(metric.has_high(), metric.high()), std::to_string(metric.samples()),
             std::to_string(each.cpus_size()), v1::Source_Name(metric.source()),
             metric.has_scope() ? v1::Scope_Name(metric.scope()) : "", metric.reason()});
      }
    }
  }
  return grid;
}

}  // namespace counters::formats
