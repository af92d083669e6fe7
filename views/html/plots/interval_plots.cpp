#include <fmt/format.h>

#include "proto/runs.hpp"
#include "views/html/plots/plots.hpp"
#include "views/text/metric_cells.hpp"

namespace counters::report {
namespace {

constexpr std::size_t kMostIntervalPoints = 1500;

/// `numerator` over `denominator` in each interval, or over its length if there is none.
void add_rate_plot(const v1::Case& of, const std::string& title, const std::string& numerator,
                   const std::string& denominator, double scale, PlotSection& section) {
  std::vector<double> seconds, rates;
  double start_ns = 0;
  for (const v1::Interval& interval : of.intervals()) {
    const double length_ns = interval.end_ns() - std::exchange(start_ns, interval.end_ns());
    const auto& counts = interval.counts();
    const double below = denominator.empty()            ? length_ns
                         : counts.contains(denominator) ? counts.at(denominator)
                                                        : 0;
    if (!counts.contains(numerator) || below <= 0) continue;
    seconds.push_back(interval.end_ns() / 1e9);
    rates.push_back(scale * counts.at(numerator) / below);
  }
  if (rates.empty()) return;
  Json points = Json::array();
  for (const std::size_t at : envelope_indices(rates, kMostIntervalPoints))
    points.push_back({{"x", seconds[at]}, {"y", rates[at]}});
  section.plots.push_back({.title = title,
                           .caption = rates.size() > kMostIntervalPoints
                                          ? "Thinned, keeping the extremes of each stretch."
                                          : "",
                           .alternative = title + ", over time.",
                           .data = {{"kind", "intervals"},
                                    {"axis", title},
                                    {"end", start_ns / 1e9},
                                    {"points", std::move(points)}}});
}

}  // namespace

PlotSection interval_section(const v1::Run& run) {
  PlotSection section{"Over time", "Each point stands at the end of its interval.", {}, true};
  for (const v1::Case& each : run.cases()) {
    for (const std::string& name : each.metric_order()) {
      const MetricTraits& traits = traits_of(name);
      if (name == kTaskClock) {
        add_rate_plot(each, "busy cores", name, "", 1, section);
      } else if (is_quotient(name)) {
        add_rate_plot(each, views::heading_of(name), std::string(traits.numerator),
                      std::string(traits.denominator), 1, section);
      } else {
        add_rate_plot(each, views::heading_of(name) + " per second", name, "", 1e9, section);
      }
    }
  }
  return section;
}

}  // namespace counters::report
