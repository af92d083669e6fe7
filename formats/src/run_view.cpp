#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "formats/numbers.hpp"
#include "formats/views.hpp"
#include "metric_cells.hpp"
#include "proto/quantities.hpp"
#include "proto/runs.hpp"

namespace counters::formats {
namespace {

using Cases = std::span<const v1::Case* const>;

std::string parameter(const v1::Case& of, const char* name) {
  const auto found = of.parameters().find(name);
  return found == of.parameters().end() ? "" : found->second;
}

const v1::Metric& metric_of(const v1::Case& of, const std::string& name) {
  const auto found = of.metrics().find(name);
  return found == of.metrics().end() ? v1::Metric::default_instance() : found->second;
}

/// CPU time is always recorded, but nearly equals a sum's time, so it is shown only on request.
std::vector<std::string> shown_metrics(const v1::Run& run, const v1::Case& first) {
  std::vector<std::string> names(first.metric_order().begin(), first.metric_order().end());
  const std::string asked = fmt::format("{}", fmt::join(run.spec().events(), ","));
  if (asked.find("task-clock") == std::string::npos) std::erase(names, "task-clock");
  return names;
}

std::string time_cell(const v1::Metric& time, MetricCells& cells) {
  const std::string spread = spread_of(time);
  return cells.cell(kWallTime, time) + (spread.empty() ? "" : fmt::format(" {:>5}", spread));
}

Grid variant_grid(const std::vector<std::string>& metrics, Cases cases, MetricCells& cells) {
  const auto scalar = std::ranges::find(
      cases, "scalar", [](const v1::Case* each) { return parameter(*each, "variant"); });
  Grid grid{{{"variant"}}};
  for (const v1::Case* each : cases) grid.rows.push_back({parameter(*each, "variant")});
  const auto add_column = [&](const std::string& heading, const auto& cell) {
    grid.columns.push_back({heading, Column::kRight});
    for (std::size_t row = 0; row < cases.size(); ++row)
      grid.rows[row].push_back(cell(*cases[row]));
  };
  for (const std::string& name : metrics) {
    add_column(heading_of(name), [&](const v1::Case& each) {
      const v1::Metric& metric = metric_of(each, name);
      return name == kWallTime ? time_cell(metric, cells) : cells.cell(name, metric);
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
  std::vector<std::uint32_t> kept;
  int set_aside = 0;
  for (const v1::Case* each : cases) {
    kept.push_back(metric_of(*each, kWallTime).samples());
    set_aside += each->samples_size() - static_cast<int>(kept.back());
  }
  const auto [fewest, most] = std::ranges::minmax(kept);
  std::string samples =
      fewest == most ? fmt::format("{}", most) : fmt::format("{}-{}", fewest, most);
  samples = most == 1 ? "one sample" : fmt::format("median of {} samples ± 95% interval", samples);
  const std::string threads = parameter(first, "threads");
  return fmt::format("{} of {}, {} fill{}: per call, {}{}",
                     first.name().substr(first.name().rfind('/') + 1), parameter(first, "type"),
                     parameter(first, "fill"), threads == "1" ? "" : ", " + threads + " threads",
                     samples, set_aside > 0 ? fmt::format(" ({} set aside)", set_aside) : "");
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
      line += fmt::format(" {} is {} here.", alias, parameter(*each, "variant"));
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
    if (!metric->second.unit().empty() || name == kIpc) continue;
    figures.push_back(cells.cell(name, metric->second) + " " + heading_of(name));
  }
  return fmt::format("Setup, not included above ({}): {}.",
                     parameter(first, "fill") == "zero" ? "mapping" : "allocating and filling",
                     fmt::join(figures, ", "));
}

void add_header(const v1::Run& run, Document& document) {
  document.emplace_back(fmt::format("Run {}, {}, {}{}", short_id(run.id()),
                                    v1::State_Name(run.state()), local_time(run.submitted()),
                                    run.label().empty() ? "" : ", label " + run.label()));
  if (!run.has_host() || run.cases().empty()) return;
  const auto& cpus = run.cases(0).cpus();
  document.emplace_back(
      fmt::format("CPU {} of {}{}", format_cpu_list({cpus.begin(), cpus.end()}),
                  run.host().has_cpu_model() ? run.host().cpu_model() : run.host().architecture(),
                  run.host().virtual_machine() ? ", virtual" : ""));
}

std::string number_field(bool is_present, double value) {
  return is_present ? fmt::format("{}", value) : "";
}

}  // namespace

Document describe(const v1::Run& run) {
  Document document;
  add_header(run, document);
  std::vector<const v1::Case*> measured;
  for (const v1::Case& each : run.cases()) {
    if (!each.metrics().empty()) measured.push_back(&each);
  }
  if (measured.empty()) document.emplace_back("No figures for " + summarize_run(run).workload());
  MetricCells cells;
  for (auto first = measured.begin(); first != measured.end();) {
    const auto last = std::find_if(first, measured.end(), [&](const v1::Case* each) {
      return parameter(*each, "size") != parameter(**first, "size");
    });
    const Cases cases(first, last);
    document.insert(document.end(), {"", size_heading(cases),
                                     variant_grid(shown_metrics(run, **first), cases, cells),
                                     result_line(cases), setup_line(**first, cells)});
    first = last;
  }
  cells.add_notes(document);
  return document;
}

Grid records(const v1::Run& run) {
  Grid grid{{{"run"},
             {"label"},
             {"case"},
             {"phase"},
             {"metric"},
             {"unit"},
             {"median", Column::kRight},
             {"low", Column::kRight},
             {"high", Column::kRight},
             {"samples", Column::kRight},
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
        grid.rows.push_back({run.id(), run.label(), each.name(), phase, name, metric.unit(),
                             number_field(metric.has_median(), metric.median()),
                             number_field(metric.has_low(), metric.low()),
                             number_field(metric.has_high(), metric.high()),
                             std::to_string(metric.samples()), v1::Source_Name(metric.source()),
                             metric.has_scope() ? v1::Scope_Name(metric.scope()) : "",
                             metric.reason()});
      }
    }
  }
  return grid;
}

}  // namespace counters::formats
