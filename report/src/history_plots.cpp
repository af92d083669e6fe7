#include <fmt/format.h>

#include <set>

#include "formats/numbers.hpp"
#include "formats/views.hpp"
#include "plots.hpp"

namespace counters::report {
namespace {

constexpr std::size_t kMostHistoryPoints = 1000;
constexpr std::size_t kMostHistoryPlots = 24;

std::string commit_of(const v1::History::Point& point) {
  if (point.revision().commit().empty()) return "";
  return point.revision().commit().substr(0, 10) + (point.revision().dirty() ? "+" : "");
}

/// By the first that it has of a commit, a label and a date.
std::string point_name(const v1::History::Point& point) {
  if (!commit_of(point).empty()) return commit_of(point);
  if (!point.label().empty()) return point.label();
  return formats::local_time(point.submitted()).substr(0, 10);
}

Json point_json(const v1::History::Point& point, std::size_t index) {
  return {{"x", index},
          {"name", point_name(point)},
          {"label", point.label() == point_name(point) ? "" : point.label()},
          {"time", formats::local_time(point.submitted())},
          {"median", point.median()},
          {"low", number_or_null(point.has_low(), point.low())},
          {"high", number_or_null(point.has_high(), point.high())}};
}

Plot series_plot(const v1::History& history, const v1::History::Series& series) {
  std::vector<double> medians;
  for (const v1::History::Point& point : series.points()) medians.push_back(point.median());
  const std::vector<std::size_t> envelope = envelope_indices(medians, kMostHistoryPoints);
  std::set<std::size_t> drawn(envelope.begin(), envelope.end());

  Plot plot{.title = (series.host().empty() ? "Unknown host" : series.host()) +
                     (series.cpu_model().empty() ? "" : ", " + series.cpu_model()),
            .alternative = fmt::format("{} over {}, with {}.", history.metric(),
                                       counted(medians.size(), "run"),
                                       counted(series.changes().size(), "change")),
            .data = {{"kind", "history"},
                     {"axis", axis_title(history.metric(), series.source())},
                     {"unit", history.unit()},
                     {"standsApart", series.latest_stands_apart()},
                     {"changes", Json::array()}}};
  if (!series.parameters().empty()) plot.title += ", " + formats::configuration_text(series);
  if (series.scope() == v1::USER) plot.title += ", user space only";
  if (series.scope() == v1::KERNEL) plot.title += ", kernel only";
  for (const v1::History::Change& change : series.changes()) {
    if (change.index() >= medians.size()) continue;
    drawn.insert(change.index());
    plot.data["changes"].push_back({{"x", change.index()},
                                    {"before", change.before()},
                                    {"after", change.after()},
                                    {"ratio", number_or_null(change.has_ratio(), change.ratio())},
                                    {"verdict", v1::Verdict_Name(change.verdict())}});
    plot.alternative +=
        fmt::format(" From {} to {} at {}.", formats::quantity(change.before(), history.unit()),
                    formats::quantity(change.after(), history.unit()),
                    point_name(series.points(static_cast<int>(change.index()))));
  }
  for (const std::size_t at : drawn) {
    plot.data["points"].push_back(point_json(series.points(static_cast<int>(at)), at));
  }
  if (drawn.size() < medians.size()) {
    plot.caption = fmt::format("{} thinned, keeping the lowest and the highest of each stretch.",
                               counted(medians.size(), "run"));
  }
  return plot;
}

}  // namespace

PlotSection history_section(const v1::History& history) {
  PlotSection section{
      "Over time", "Each run's median, with its 95% interval within that run. Oldest first.", {}};
  for (const v1::History::Series& series : history.series()) {
    if (section.plots.size() == kMostHistoryPlots) {
      section.introduction += fmt::format(" Only the first {} of {} series are drawn.",
                                          kMostHistoryPlots, history.series_size());
      break;
    }
    if (!series.points().empty()) section.plots.push_back(series_plot(history, series));
  }
  return section;
}

}  // namespace counters::report
