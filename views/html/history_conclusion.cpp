#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "views/document/numbers.hpp"
#include "views/html/conclusions.hpp"
#include "views/html/plots/plot.hpp"
#include "views/html/plots/terminal_words.hpp"
#include "views/text/views.hpp"

namespace counters::report {
namespace {

using Series = v1::History::Series;

constexpr int kFewestTellingRuns = 6;
constexpr std::size_t kLongestDetail = 200;

/// The series with the most recent change, or null if no series has a change.
const Series* changed_last(const v1::History& history) {
  const auto moment = [](const Series& series) {
    const auto& time = series.points(int(series.changes().rbegin()->index())).submitted();
    return std::pair(time.seconds(), time.nanos());
  };
  const Series* latest = nullptr;
  for (const Series& series : history.series()) {
    if (series.changes().empty()) continue;
    if (latest == nullptr || moment(series) >= moment(*latest)) latest = &series;
  }
  return latest;
}

/// Names the host and configuration of the series. Empty if the history has only one series.
std::string where_text(const v1::History& history, const Series& series) {
  if (history.series_size() < 2) return "";
  const std::string& host = series.host().empty() ? series.cpu_model() : series.host();
  return shortened(
      (host.empty() ? "" : " on " + host) +
          (series.parameters().empty() ? "" : " with " + views::configuration_text(series)),
      kLongestDetail);
}

std::string last_change_text(const v1::History& history, const Series& series) {
  const int count = series.changes_size();
  const v1::History::Change& change = series.changes(count - 1);
  const std::vector<std::string> names = views::point_names(series);
  const std::uint32_t level_start = count > 1 ? series.changes(count - 2).index() : 0;
  std::string text = fmt::format(
      "It got {} between {} and {}{}: {} {} {}from {} over {} to {} over {}",
      change.verdict() == v1::WORSE ? "worse" : "better", names[change.index() - 1],
      names[change.index()], where_text(history, series),
      axis_title(views::heading_of(history.metric()), series.source()),
      change.after() > change.before() ? "rose" : "fell",
      change.has_ratio() ? "by " + views::percent_change(change.ratio()).substr(1) + ", " : "",
      views::quantity(change.before(), history.unit()),
      counted(change.index() - level_start, "run"), views::quantity(change.after(), history.unit()),
      counted(series.points_size() - change.index(), "run"));
  if (!change.differences().empty()) {
    const std::string all = fmt::format("{}", fmt::join(change.differences(), "; "));
    text += fmt::format(", but the runs were set differently ({})", shortened(all, kLongestDetail));
  } else if (change.same_program()) {
    text += ", but the executable and its inputs were the same, so suspect the machine";
  }
  std::size_t changes = 0;
  for (const Series& each : history.series()) changes += each.changes().size();
  return changes == 1 ? text : text + "; this is the latest of " + counted(changes, "change");
}

std::string no_change_text(const v1::History& history) {
  std::size_t runs = 0;
  int longest = 0;
  bool has_modes = false;
  for (const Series& series : history.series()) {
    runs += series.points().size();
    longest = std::max(longest, series.points_size());
    has_modes = has_modes || series.has_second_mode();
  }
  std::string text = fmt::format("No change in {} was found in {}",
                                 views::heading_of(history.metric()), counted(runs, "run"));
  if (history.series_size() > 1) text += fmt::format(" of {} series", history.series_size());
  if (longest < kFewestTellingRuns) return text + ", too few to show any but a gross one";
  return has_modes ? text + ", though they fall in two modes" : text;
}

}  // namespace

std::string conclusion(const v1::History& history) {
  const Series* const changed = changed_last(history);
  std::string text =
      changed != nullptr ? last_change_text(history, *changed) : no_change_text(history);
  const auto apart = std::ranges::find_if(history.series(), &Series::latest_stands_apart);
  if (apart != history.series().end()) {
    text += fmt::format("; the latest run{} stands apart, which one more would confirm or not",
                        where_text(history, *apart));
  }
  return text + (history.latest_is_left_out() ? "; the latest run failed or has no value." : ".");
}

}  // namespace counters::report
