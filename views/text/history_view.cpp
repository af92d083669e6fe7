#include <fmt/format.h>
#include <fmt/ranges.h>
#include <google/protobuf/util/time_util.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "base/text.hpp"
#include "proto/runs.hpp"
#include "views/document/numbers.hpp"
#include "views/text/change_cells.hpp"
#include "views/text/run_parts.hpp"
#include "views/text/views.hpp"

namespace counters::views {
namespace {

using v1::History;

const History::Change* change_at(const History::Series& series, int index) {
  const auto found =
      std::ranges::lower_bound(series.changes(), std::uint32_t(index), {}, &History::Change::index);
  return found == series.changes().end() || int(found->index()) != index ? nullptr : &*found;
}

/// Each bar shows the mean of as many runs as are needed to fit the width. A vertical line marks a
/// change.
std::string sparkline(const History::Series& series, double lowest, double highest) {
  constexpr const char* kBars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  constexpr int kMostBars = 64;
  const int runs_in_bar = (series.points_size() + kMostBars - 1) / kMostBars;
  std::string line;
  for (int index = 0; index < series.points_size();) {
    if (change_at(series, index) != nullptr) line += "│";
    double sum = 0;
    int count = 0;
    do {
      sum += highest > lowest ? (series.points(index).median() - lowest) / (highest - lowest) : 0.5;
    } while (++count, ++index < series.points_size() && count < runs_in_bar &&
                          change_at(series, index) == nullptr);
    line += kBars[sum > 0 ? std::min(7, int(8 * sum / count)) : 0];
  }
  return line;
}

std::string change_text(const History& history, const History::Change& change) {
  ComparisonRow row;
  row.set_metric(history.metric());
  row.set_unit(history.unit());
  row.set_verdict(change.verdict());
  row.set_higher_is_better((change.after() > change.before()) == (change.verdict() == v1::BETTER));
  return (change.has_ratio() ? percent_change(change.ratio()) + " " : "") + verdict_word(row);
}

v1::Metric metric_at(const History& history, const History::Series& series, double median) {
  v1::Metric metric;
  metric.set_unit(history.unit());
  metric.set_source(series.source());
  if (series.has_tool()) metric.set_tool(series.tool());
  metric.set_median(median);
  return metric;
}

/// The latest runs, and those on either side of a change.
Grid point_grid(const History& history, const History::Series& series, MetricCells& cells) {
  constexpr int kLatest = 15;
  Grid grid{{{"run"},
             {"submitted"},
             {"commit"},
             {"label"},
             {heading_of(history.metric()), Column::kRight},
             {"change"}}};
  bool is_in_gap = false;
  for (int index = 0; index < series.points_size(); ++index) {
    const History::Change* change = change_at(series, index);
    const bool is_shown = index + kLatest >= series.points_size() || change != nullptr ||
                          change_at(series, index + 1) != nullptr;
    if (!std::exchange(is_in_gap, !is_shown) && !is_shown)
      grid.rows.push_back({"...", "", "", "", "", ""});
    if (!is_shown) continue;
    const History::Point& point = series.points(index);
    v1::Metric metric = metric_at(history, series, point.median());
    if (point.has_low()) metric.set_low(point.low());
    if (point.has_high()) metric.set_high(point.high());
    grid.rows.push_back({short_id(point.run()), local_time(point.submitted()).substr(0, 16),
                         commit_text(point.revision()), shortened(point.label(), 20),
                         cells.cell_with_spread(history.metric(), metric),
                         change != nullptr ? change_text(history, *change) : ""});
  }
  return grid;
}

}  // namespace

std::vector<std::string> point_names(const History::Series& series) {
  std::map<std::string, std::set<std::string>> labels_at;
  std::map<std::string, std::set<std::string>> commits_of;
  for (const History::Point& point : series.points()) {
    labels_at[point.revision().commit()].insert(point.label());
    commits_of[point.label()].insert(point.revision().commit());
  }
  std::vector<std::string> names;
  for (const History::Point& point : series.points()) {
    const std::string& label = point.label();
    const std::string commit = commit_text(point.revision());
    if (commit.empty()) {
      names.push_back(label);
    } else if (label.empty() || labels_at[point.revision().commit()].size() == 1) {
      names.push_back(commit);
    } else {
      names.push_back(commits_of[label].size() == 1 ? label : fmt::format("{} {}", commit, label));
    }
  }
  if (names.size() > 1 && std::ranges::count(names, names.front()) == std::ssize(names)) {
    names.assign(names.size(), "");
  }
  const std::vector<std::string> given = names;
  for (const History::Change& change : series.changes()) {
    const int after = int(change.index());
    for (const int at : {after - 1, after}) {
      if (given[at].empty() || given[after - 1] == given[after]) {
        names[at] = "run " + short_id(series.points(at).run());
      }
    }
  }
  return names;
}

std::string change_remark(const History::Change& change) {
  const std::string same = "The executable and its inputs were the same";
  if (change.differences().empty()) {
    return change.same_program() ? same + ", so suspect the machine." : "";
  }
  return fmt::format(
      "Set differently: {}.{}", fmt::join(change.differences(), "; "),
      change.same_program() ? " " + same + ", so suspect those settings or the machine." : "");
}

std::string second_mode_text(const History::Series& series) {
  if (!series.has_second_mode()) return "";
  const History::Mode& mode = series.second_mode();
  return fmt::format(
      "The runs fall in two modes: {} of {} lie at {} from the usual level, scattered among the "
      "rest. That is no change.",
      mode.runs(), series.points_size(), percent_change(mode.ratio()));
}

namespace {

void add_series(const History& history, const History::Series& series, MetricCells& cells,
                Document& document) {
  const auto text = [&](double value) {
    return cells.cell(history.metric(), metric_at(history, series, value));
  };
  const auto [lowest, highest] =
      std::ranges::minmax_element(series.points(), {}, &History::Point::median);
  const std::string host = series.host().empty()        ? series.cpu_model()
                           : series.cpu_model().empty() ? series.host()
                                                        : series.host() + ", " + series.cpu_model();
  document.insert(
      document.end(),
      {"",
       fmt::format("On {}{}: {} run{}, {}{}", host.empty() ? "an unknown host" : host,
                   series.parameters().empty() ? "" : ", with " + configuration_text(series),
                   series.points_size(), series.points_size() == 1 ? "" : "s",
                   v1::Source_Name(series.source()),
                   series.scope() > v1::ALL ? " in scope " + v1::Scope_Name(series.scope()) : ""),
       fmt::format("{}  {} to {}", sparkline(series, lowest->median(), highest->median()),
                   text(lowest->median()), text(highest->median())),
       without_empty_columns(point_grid(history, series, cells))});
  const std::vector<std::string> names = point_names(series);
  for (const History::Change& change : series.changes()) {
    document.emplace_back(fmt::format("Changed between {} and {}: {}, from {} to {}.",
                                      names[change.index() - 1], names[change.index()],
                                      change_text(history, change), text(change.before()),
                                      text(change.after())));
    if (const std::string remark = change_remark(change); !remark.empty())
      document.emplace_back(remark);
  }
  if (series.changes().empty()) {
    document.emplace_back(series.points_size() < 6
                              ? "The runs are too few to show any but a gross change."
                              : "No change was found.");
  }
  if (series.has_second_mode()) document.emplace_back(second_mode_text(series));
  if (series.latest_stands_apart()) {
    document.emplace_back(
        "The latest run stands apart; one more would tell a change from an outlier.");
  }
}

}  // namespace

std::string configuration_text(const History::Series& series) {
  std::set<std::string> pairs;
  for (const auto& [name, value] : series.parameters()) {
    pairs.insert(name.substr(name.starts_with(kSettingPrefix) ? kSettingPrefix.size() : 0) + "=" +
                 value);
  }
  return fmt::format("{}", fmt::join(pairs, " "));
}

Document describe(const History& history) {
  Document document{fmt::format("{}: {}", history.name(), heading_of(history.metric()))};
  if (const int count = history.left_out_size(); count > 0) {
    document.emplace_back(
        fmt::format("Left out because of a failure or a missing value: {} run{}, {} {}.", count,
                    count == 1 ? "" : "s",
                    history.latest_is_left_out() ? "including the latest," : "most recently",
                    short_id(history.left_out(count - 1))));
  }
  MetricCells cells;
  for (const History::Series& series : history.series())
    add_series(history, series, cells, document);
  cells.add_notes(document);
  return document;
}

Grid records(const History& history) {
  Grid grid{{{"key"},
             {"metric"},
             {"unit"},
             {"host"},
             {"cpu_model"},
             {"parameters"},
             {"source"},
             {"run"},
             {"submitted"},
             {"label"},
             {"commit"},
             {"dirty"}}};
  for (const char* heading : {"median", "low", "high", "change_ratio"}) {
    grid.columns.push_back({heading, Column::kRight});
  }
  grid.columns.push_back({"change"});
  for (const History::Series& series : history.series()) {
    for (int index = 0; index < series.points_size(); ++index) {
      const History::Point& point = series.points(index);
      const History::Change* found = change_at(series, index);
      const History::Change& change =
          found != nullptr ? *found : History::Change::default_instance();
      grid.rows.push_back(
          {history.key(), history.metric(), history.unit(), series.host(), series.cpu_model(),
           configuration_text(series), v1::Source_Name(series.source()), point.run(),
           google::protobuf::util::TimeUtil::ToString(point.submitted()), point.label(),
           point.revision().commit(), dirty_field(point.revision()),
           number_field(true, point.median()), number_field(point.has_low(), point.low()),
           number_field(point.has_high(), point.high()),
           number_field(change.has_ratio(), change.ratio()),
           found != nullptr ? v1::Verdict_Name(change.verdict()) : ""});
    }
  }
  return grid;
}

}  // namespace counters::views
