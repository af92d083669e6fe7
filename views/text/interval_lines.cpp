#include <fmt/format.h>

#include "proto/runs.hpp"
#include "views/text/metric_cells.hpp"
#include "views/text/views.hpp"

namespace counters::views {

std::string IntervalLines::next(const v1::Case& interval) {
  const auto column = [](const std::string& metric, const std::string& text) {
    return fmt::format("  {:>{}}", text, std::max<std::size_t>(heading_of(metric).size(), 9));
  };
  std::string lines;
  if (metrics_.empty()) {
    lines = fmt::format("{:>9}", "seconds");
    for (const std::string& name : interval.metric_order()) {
      // A quotient is missing only while the process sleeps, if its events can be counted.
      const MetricTraits& traits = traits_of(name);
      const bool can_come = is_quotient(name)
                                ? metric_of(interval, std::string(traits.numerator)).has_median()
                                : !traits.set.empty();
      if (name == kWallTime || !(metric_of(interval, name).has_median() || can_come)) continue;
      metrics_.push_back(name);
      lines += column(name, heading_of(name));
    }
    lines += '\n';
  }
  lines += fmt::format("{:9.3f}", interval.intervals(0).end_ns() / 1e9);
  MetricCells cells;
  for (const std::string& name : metrics_)
    lines += column(name, cells.cell(name, metric_of(interval, name)));
  return lines + '\n';
}

}  // namespace counters::views
