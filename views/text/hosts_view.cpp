#include <fmt/format.h>

#include <map>

#include "base/text.hpp"
#include "proto/runs.hpp"
#include "views/text/change_cells.hpp"
#include "views/text/run_parts.hpp"
#include "views/text/views.hpp"

namespace counters::views {
namespace {

/// Rows in the order of their first mention, each with a cell for each host.
class HostGrid {
 public:
  HostGrid(const char* heading, const std::vector<std::string>& hosts)
      : grid_{{{heading}, {"metric"}}} {
    for (const std::string& host : hosts)
      grid_.columns.push_back({shortened(host, 30), Column::kRight});
  }

  void set(const std::string& name, const std::string& metric, std::size_t host, std::string cell) {
    const auto [row, is_new] = rows_.try_emplace({name, metric}, grid_.rows.size());
    if (is_new) {
      grid_.rows.push_back({shortened(name, 50), heading_of(metric)});
      grid_.rows.back().resize(grid_.columns.size(), "-");
    }
    grid_.rows[row->second][2 + host] = std::move(cell);
  }

  void add_to(Document& document) && {
    if (!grid_.rows.empty()) document.insert(document.end(), {"", std::move(grid_)});
  }

 private:
  Grid grid_;
  std::map<std::pair<std::string, std::string>, std::size_t> rows_;
};

}  // namespace

Document describe_side_by_side(const v1::RunSet& set, const std::vector<std::string>& hosts,
                               Detail detail) {
  Document document;
  MetricCells cells(set.runs(0), detail == Detail::kBrief);
  std::set<std::pair<std::string, std::string>> shown;
  for (const v1::Run& run : set.runs()) {
    for (const v1::Case& each : run.cases()) {
      for (const std::string& name : each.metric_order()) {
        const bool tells = !run.has_comparison() && is_informative(each, name);
        if (cells.is_wanted(name) || tells) shown.emplace(each.name(), name);
      }
    }
  }
  HostGrid figures("case", hosts), changes("change of", hosts);
  Document verdicts;
  for (std::size_t host = 0; host < hosts.size(); ++host) {
    const v1::Run& run = set.runs(static_cast<int>(host));
    document.emplace_back(fmt::format(
        "{}: run {}, {}, on {}{}", hosts[host], short_id(run.id()), v1::State_Name(run.state()),
        run.host().has_cpu_model() ? run.host().cpu_model() : run.host().architecture(),
        lacks_pmu(run) ? ", no PMU" : ""));
    for (const v1::Case& each : run.cases()) {
      for (const std::string& name : each.metric_order()) {
        if (!shown.contains({each.name(), name})) continue;
        const v1::Metric& metric = metric_of(each, name);
        figures.set(
            each.name(), name, host,
            name == kWallTime ? cells.cell_with_spread(name, metric) : cells.cell(name, metric));
      }
    }
    for (const ComparisonRow& row : run.comparison().rows()) {
      if (!row.decides()) continue;
      changes.set(row.new_case(), row.metric(), host,
                  (row.has_ratio() ? percent_change(row.ratio()) + " " : "") + verdict_cell(row));
    }
    if (!run.has_comparison()) continue;
    verdicts.emplace_back(
        fmt::format("{}: {}{}", hosts[host], overall_line(run.comparison()),
                    run.comparison().has_gate() ? " " + gate_line(run.comparison()) : ""));
  }
  std::move(figures).add_to(document);
  std::move(changes).add_to(document);
  document.insert(document.end(), verdicts.begin(), verdicts.end());
  cells.add_notes(document);
  return document;
}

}  // namespace counters::views
