#include <fmt/format.h>

#include <set>

#include "proto/runs.hpp"
#include "views/document/numbers.hpp"
#include "views/html/plots/plots.hpp"
#include "views/html/plots/terminal_words.hpp"
#include "views/text/views.hpp"

namespace counters::report {
namespace {

constexpr std::size_t kMostHistoryPoints = 1000;
constexpr std::size_t kMostHistoryPlots = 24;

std::string commit_of(const v1::History::Point& point) {
  if (point.revision().commit().empty()) return "";
  return point.revision().commit().substr(0, 10) + (point.revision().dirty() ? "+" : "");
}

/// The runs' names on the axis. A run that neither its commit nor its label identifies is named by
/// its date, or by its id if the series spans less than a week.
std::vector<std::string> axis_names(const v1::History::Series& series) {
  constexpr std::int64_t kWeekSeconds = std::int64_t{7} * 24 * 3600;
  const auto [first, last] = std::ranges::minmax_element(
      series.points(), {}, [](const v1::History::Point& of) { return of.submitted().seconds(); });
  const bool has_dates = last->submitted().seconds() - first->submitted().seconds() >= kWeekSeconds;
  std::vector<std::string> names = views::point_names(series);
  for (int at = 0; at < series.points_size(); ++at) {
    if (!names[at].empty()) continue;
    names[at] = has_dates ? views::local_time(series.points(at).submitted()).substr(0, 10)
                          : "run " + short_id(series.points(at).run());
  }
  return names;
}

Json point_json(const v1::History::Point& point, std::size_t index, const std::string& name) {
  Json details = Json::array();
  for (const std::string& detail : {point.label(), commit_of(point), "run " + short_id(point.run()),
                                    views::local_time(point.submitted())}) {
    if (!detail.empty() && detail != name) details.push_back(detail);
  }
  return {{"x", index},
          {"name", name},
          {"details", std::move(details)},
          {"median", point.median()},
          {"low", number_or_null(point.has_low(), point.low())},
          {"high", number_or_null(point.has_high(), point.high())}};
}

Plot series_plot(const v1::History& history, const v1::History::Series& series) {
  std::vector<double> medians;
  for (const v1::History::Point& point : series.points()) medians.push_back(point.median());
  const std::vector<std::size_t> envelope = envelope_indices(medians, kMostHistoryPoints);
  std::set<std::size_t> drawn(envelope.begin(), envelope.end());
  const std::vector<std::string> names = axis_names(series);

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
  if (!series.parameters().empty()) plot.title += ", " + views::configuration_text(series);
  if (series.scope() == v1::USER) plot.title += ", user space only";
  if (series.scope() == v1::KERNEL) plot.title += ", kernel only";
  for (const v1::History::Change& change : series.changes()) {
    if (change.index() >= medians.size()) continue;
    drawn.insert(change.index());
    plot.data["changes"].push_back({{"x", change.index()},
                                    {"before", change.before()},
                                    {"after", change.after()},
                                    {"ratio", number_or_null(change.has_ratio(), change.ratio())},
                                    {"remark", views::change_remark(change)},
                                    {"verdict", v1::Verdict_Name(change.verdict())}});
    plot.alternative +=
        fmt::format(" From {} to {} at {}.", views::quantity(change.before(), history.unit()),
                    views::quantity(change.after(), history.unit()), names[change.index()]);
  }
  for (const std::size_t at : drawn) {
    plot.data["points"].push_back(point_json(series.points(static_cast<int>(at)), at, names[at]));
  }
  if (drawn.size() < medians.size()) {
    plot.caption = fmt::format("{} thinned, keeping the lowest and the highest of each stretch.",
                               counted(medians.size(), "run"));
  }
  plot.add_to_caption(views::second_mode_text(series));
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
