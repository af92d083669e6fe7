#include "analysis/history/history.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "analysis/diff/configurations.hpp"
#include "analysis/diff/drift.hpp"
#include "analysis/diff/parameter_differences.hpp"
#include "analysis/evidence/figure.hpp"
#include "analysis/statistics/change_points.hpp"
#include "analysis/statistics/median.hpp"
#include "base/failure.hpp"
#include "base/quantities.hpp"
#include "proto/runs.hpp"
#include "proto/times.hpp"

namespace counters::analysis {
namespace {

using v1::History;

std::string choose_history_metric(const v1::CaseSummaries& all, const std::string& asked) {
  std::set<std::string> known;
  for (const v1::CaseSummary& summary : all.summaries()) {
    for (const auto& [name, metric] : summary.metrics()) known.insert(name);
  }
  if (known.empty()) throw Failure(Failure::kInvalid, "{} has failed in every run", all.name());
  std::string chosen = asked.empty() ? default_metric({known.begin(), known.end()}) : asked;
  if (known.contains(chosen)) return chosen;
  throw Failure(Failure::kInvalid, "no run of {} has a value for {}; they have {}", all.name(),
                chosen, fmt::join(known, ", "));
}

/// Runs belong to one series if they agree in host, CPU model, source, scope and configuration.
using SeriesKey =
    std::tuple<std::string, std::string, v1::Source, std::string, v1::Scope, Configuration>;

struct SeriesRuns {
  History::Series series;
  std::vector<const v1::CaseSummary*> runs;
};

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

/// Sorts by ancestry, if every run has a commit, because old commits are often measured after new
/// ones.
void order_by_commits(std::vector<const v1::CaseSummary*>& runs) {
  const auto has_time = [](const v1::CaseSummary* of) { return of->revision().has_committed(); };
  if (!std::ranges::all_of(runs, has_time)) return;
  std::ranges::stable_sort(runs, {}, [](const v1::CaseSummary* of) {
    const v1::Revision& revision = of->revision();
    return to_microseconds(revision.has_ordered() ? revision.ordered() : revision.committed());
  });
}

void add_changes(const ChangeRule& rule, bool higher_is_better, SeriesRuns& of) {
  History::Series& series = of.series;
  std::vector<double> values;
  for (const History::Point& point : series.points()) values.push_back(point.median());
  const Levels levels = find_levels(values, rule);
  series.set_latest_stands_apart(levels.latest_stands_apart);
  if (levels.second_mode) {
    series.mutable_second_mode()->set_runs(static_cast<std::uint32_t>(levels.second_mode->count));
    series.mutable_second_mode()->set_ratio(levels.second_mode->ratio);
  }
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
    const v1::CaseSummary& earlier = *of.runs[change.index() - 1];
    const v1::CaseSummary& later = *of.runs[change.index()];
    for (const auto& [name, phrase] : parameter_differences(earlier, later)) {
      change.add_differences(phrase);
    }
    change.set_same_program(is_same_program(earlier, later));
  }
}

/// Whether the metric is an exact count in every run. A run may have too few simulations to show
/// that alone, so it is enough that the simulations agree within each run.
bool is_exact_throughout(const SeriesRuns& of, const std::string& name) {
  return std::ranges::all_of(of.runs, [&](const v1::CaseSummary* run) {
    const v1::Metric& metric = run->metrics().at(name);
    return metric.passes().empty() ? nature_of(name, metric) == Nature::kExact
                                   : metric.passes_size() > 1 && metric.high() - metric.low() <=
                                                                     kExactSpread * metric.median();
  });
}

void finish_series(const HistoryOptions& options, SeriesRuns& of, History& history) {
  const std::string& name = history.metric();
  order_by_commits(of.runs);
  std::size_t bounds = 0;
  for (const v1::CaseSummary* run : of.runs) {
    *of.series.add_points() = point_of(*run, run->metrics().at(name));
    bounds += run->metrics().at(name).upper_bound() ? 1 : 0;
  }
  const v1::Metric& kind = of.runs.back()->metrics().at(name);
  if (bounds == of.runs.size()) {
    add_warning(history, "upper-bounds",
                "a series has only upper bounds, in which no change is looked for");
  } else {
    add_changes({options.margin.value_or(nature_of(name, kind) == Nature::kDrifting ? 0.01 : 0.001),
                 is_exact_throughout(of, name)},
                std::ranges::count(options.higher, name) > 0 || is_higher_better(name, kind), of);
  }
  *history.add_series() = std::move(of.series);
}

/// Adds each kind of warning once, quoting the latest run that has it.
void add_run_warnings(const v1::CaseSummaries& summaries, History& history) {
  std::map<std::string, std::pair<int, std::string>> by_code;
  for (const v1::CaseSummary& run : summaries.summaries()) {
    for (const v1::Warning& warning : run.warnings()) {
      auto& [count, latest] = by_code[warning.code()];
      ++count;
      latest = fmt::format("in run {}, {}", short_id(run.run()), warning.message());
    }
  }
  for (const auto& [code, found] : by_code) {
    const auto& [count, latest] = found;
    add_warning(
        history, code,
        count == 1 ? latest : fmt::format("{} (and likewise in {} earlier)", latest, count - 1));
  }
  if (!summaries.has_older()) return;
  add_warning(history, "older-runs",
              fmt::format("these are only the newest {} runs; for older ones, raise --limit",
                          summaries.summaries_size()));
}

}  // namespace

v1::History make_history(const v1::CaseSummaries& summaries, const HistoryOptions& options) {
  History history;
  history.set_key(summaries.key());
  history.set_name(summaries.name());
  history.set_metric(choose_history_metric(summaries, options.metric));
  const Configurations configurations(summaries);
  std::vector<SeriesRuns> all;
  std::map<SeriesKey, std::size_t> places;
  for (const v1::CaseSummary& summary : summaries.summaries()) {
    const auto found = summary.metrics().find(history.metric());
    history.set_latest_is_left_out(found == summary.metrics().end());
    if (history.latest_is_left_out()) {
      history.add_left_out(summary.run());
      continue;
    }
    const v1::Metric& kind = found->second;
    history.set_unit(kind.unit());
    const std::string host = options.merges_hosts ? "" : summary.host();
    const Configuration configuration = configurations.of(summary);
    const auto [place, is_new] =
        places.try_emplace({host, summary.cpu_model(), kind_of(kind.source()), tool_of(kind),
                            kind.scope(), configuration},
                           all.size());
    if (is_new) {
      History::Series& series = all.emplace_back().series;
      series.set_host(host);
      series.set_cpu_model(summary.cpu_model());
      series.set_source(kind.source());
      if (kind.source() == v1::SIMULATED) series.set_tool(tool_of(kind));
      if (kind.has_scope()) series.set_scope(kind.scope());
      series.mutable_parameters()->insert(configuration.begin(), configuration.end());
    }
    SeriesRuns& own = all[place->second];
    own.series.set_source(weakest(own.series.source(), kind.source()));
    own.runs.push_back(&summary);
  }
  for (SeriesRuns& each : all) finish_series(options, each, history);
  add_run_warnings(summaries, history);
  return history;
}

}  // namespace counters::analysis
