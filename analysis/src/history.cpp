#include "analysis/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/change_points.hpp"
#include "analysis/drift.hpp"
#include "analysis/figure.hpp"
#include "analysis/median.hpp"
#include "configurations.hpp"
#include "proto/failure.hpp"
#include "proto/quantities.hpp"
#include "proto/runs.hpp"

namespace counters::analysis {
namespace {

using v1::History;

std::string choose_history_metric(const v1::CaseSummaries& all, const std::string& asked) {
  std::set<std::string> known;
  for (const v1::CaseSummary& summary : all.summaries()) {
    for (const auto& [name, metric] : summary.metrics()) known.insert(name);
  }
  if (known.empty()) throw Failure(v1::Error::INVALID, "{} has failed in every run", all.name());
  std::string chosen = asked.empty() ? default_metric({known.begin(), known.end()}) : asked;
  if (known.contains(chosen)) return chosen;
  throw Failure(v1::Error::INVALID, "no run of {} has a value for {}; they have {}", all.name(),
                chosen, fmt::join(known, ", "));
}

History::Series& series_for(const History::Series& wanted, History& history) {
  const auto configuration = [](const History::Series& of) {
    return Configuration(of.parameters().begin(), of.parameters().end());
  };
  for (History::Series& each : *history.mutable_series()) {
    if (each.host() == wanted.host() && each.cpu_model() == wanted.cpu_model() &&
        is_same_kind(each.source(), wanted.source()) && each.scope() == wanted.scope() &&
        configuration(each) == configuration(wanted)) {
      each.set_source(weakest(each.source(), wanted.source()));
      return each;
    }
  }
  return *history.add_series() = wanted;
}

History::Point point_of(const v1::CaseSummary& summary, const v1::Metric& metric) {
  History::Point point;
  point.set_run(summary.run());
  point.set_label(summary.label());
  *point.mutable_submitted() = summary.submitted();
  if (summary.has_revision()) *point.mutable_revision() = summary.revision();
  point.set_median(metric.median());
  if (metric.has_low()) point.set_low(metric.low());
  if (metric.has_high()) point.set_high(metric.high());
  return point;
}

/// Old commits are often measured after new ones.
void order_by_commits(History::Series& series) {
  auto& points = *series.mutable_points();
  const auto has_time = [](const History::Point& of) { return of.revision().has_committed(); };
  if (!std::all_of(points.begin(), points.end(), has_time)) return;
  std::stable_sort(points.begin(), points.end(), [](const auto& a, const auto& b) {
    return to_microseconds(a.revision().committed()) < to_microseconds(b.revision().committed());
  });
}

void add_changes(const ChangeRule& rule, bool higher_is_better, History::Series& series) {
  std::vector<double> values;
  for (const History::Point& point : series.points()) values.push_back(point.median());
  const Levels levels = find_levels(values, rule);
  series.set_latest_stands_apart(levels.latest_stands_apart);
  auto start = values.begin();
  for (std::size_t at = 0; at < levels.changes.size(); ++at) {
    const auto middle = values.begin() + std::ptrdiff_t(levels.changes[at]);
    const auto end = at + 1 < levels.changes.size()
                         ? values.begin() + std::ptrdiff_t(levels.changes[at + 1])
                         : values.end();
    History::Change& change = *series.add_changes();
    change.set_index(static_cast<std::uint32_t>(levels.changes[at]));
    change.set_before(median({std::exchange(start, middle), middle}));
    change.set_after(median({middle, end}));
    if (change.before() > 0 && change.after() > 0)
      change.set_ratio(change.after() / change.before());
    change.set_verdict((change.after() > change.before()) == higher_is_better ? v1::BETTER
                                                                              : v1::WORSE);
  }
}

}  // namespace

v1::History make_history(const v1::CaseSummaries& summaries, const HistoryOptions& options) {
  History history;
  history.set_key(summaries.key());
  history.set_name(summaries.name());
  history.set_metric(choose_history_metric(summaries, options.metric));
  const std::set<std::string> alternating = alternating_parameters(summaries);
  v1::Metric kind;
  for (const v1::CaseSummary& summary : summaries.summaries()) {
    const auto found = summary.metrics().find(history.metric());
    history.set_latest_is_left_out(found == summary.metrics().end());
    if (history.latest_is_left_out()) {
      history.add_left_out(summary.run());
      continue;
    }
    kind = found->second;
    History::Series wanted;
    if (!options.merges_hosts) wanted.set_host(summary.host());
    wanted.set_cpu_model(summary.cpu_model());
    wanted.set_source(kind.source());
    if (kind.has_scope()) wanted.set_scope(kind.scope());
    const Configuration configuration = configuration_of(summary.parameters(), alternating);
    wanted.mutable_parameters()->insert(configuration.begin(), configuration.end());
    *series_for(wanted, history).add_points() = point_of(summary, kind);
  }
  history.set_unit(kind.unit());
  for (History::Series& series : *history.mutable_series()) {
    kind.set_source(series.source());
    const Nature nature = nature_of(history.metric(), kind);
    order_by_commits(series);
    add_changes({options.margin.value_or(nature == Nature::kDrifting ? 0.01 : 0.001),
                 nature == Nature::kExact},
                std::ranges::count(options.higher, history.metric()) > 0 ||
                    is_higher_better(history.metric(), kind),
                series);
  }
  return history;
}

}  // namespace counters::analysis
