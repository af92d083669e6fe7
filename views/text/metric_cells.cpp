#include "views/text/metric_cells.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "proto/runs.hpp"
#include "views/document/numbers.hpp"

namespace counters::views {
namespace {

struct Mark {
  v1::Source source;
  const char *sign, *meaning;
};

constexpr Mark kMarks[] = {
    {v1::ESTIMATED, "~", "estimated from the probed clock speed"},
    {v1::TRACED, "*", "traced by single-stepping, user space only"},
    {v1::SIMULATED, "†",
     "simulated by Valgrind, user space only; a program that picks its code by the CPU may take "
     "another path under it"},
    {v1::SCALED, "^", "scaled up from part of the time"},
};

/// Counts keep all their digits where those fit under the heading.
std::string median_text(const std::string& name, const v1::Metric& metric) {
  const double value = metric.median();
  if (name == kIpc) return value < 0.1 ? significant(value) : fmt::format("{:.2f}", value);
  const bool is_count = metric.unit().empty() && metric.source() != v1::ESTIMATED &&
                        metric.source() != v1::SCALED &&
                        (value >= 100 || value == std::round(value));
  if (is_count && grouped(value).size() < std::max<std::size_t>(name.size(), 7))
    return grouped(value);
  return quantity(value, metric.unit());
}

}  // namespace

std::string heading_of(const std::string& metric) {
  if (metric == kWallTime) return "time";
  if (metric == kIpc) return "IPC";
  if (metric == kFrequency) return "clock";
  if (metric == kUserTime) return "user time";
  if (metric == kSystemTime) return "system time";
  if (metric == kMaxRss) return "peak memory";
  return metric == "page-faults" ? "page faults" : metric;
}

std::string spread_of(const v1::Metric& metric) {
  if (!metric.has_low() || !metric.has_high() || metric.median() <= 0) return "";
  const double percent = 100 *
                         std::max(metric.high() - metric.median(), metric.median() - metric.low()) /
                         metric.median();
  // Rounded up, so that a spread never reads as none.
  if (percent > 0 && percent <= 0.09)
    return fmt::format("±{:.2f}%", std::ceil(percent * 100) / 100);
  return percent <= 9.9 ? fmt::format("±{:.1f}%", std::ceil(percent * 10) / 10)
                        : fmt::format("±{:.0f}%", std::ceil(percent));
}

void MetricCells::note(const std::string& name, const std::string& text) {
  const auto [place, is_new] = places_.try_emplace(text, notes_.size());
  if (is_new) notes_.push_back({text, {}});
  if (noted_.emplace(place->second, heading_of(name)).second)
    notes_[place->second].second.push_back(heading_of(name));
}

std::string MetricCells::cell(const std::string& name, const v1::Metric& metric) {
  if (!metric.has_median()) {
    note(name, "n/a, as " + metric.reason());
    return "n/a";
  }
  if (metric.has_doubt()) {
    note(name, "? " + metric.doubt());
    return "?" + median_text(name, metric);
  }
  const Mark* mark = std::ranges::find(kMarks, metric.source(), &Mark::source);
  const bool stands_in =
      name != kIpc && (metric.source() == v1::ESTIMATED || metric.source() == v1::TRACED);
  if (metric.has_note()) note(name, (stands_in ? "not counted, as " : "") + metric.note());
  if (mark == std::end(kMarks)) return median_text(name, metric);
  marked_.insert(mark->source);
  return mark->sign + median_text(name, metric);
}

std::string MetricCells::cell_with_spread(const std::string& name, const v1::Metric& metric) {
  const std::string spread = spread_of(metric);
  return cell(name, metric) + (spread.empty() ? "" : fmt::format(" {:>5}", spread));
}

void MetricCells::add_notes(Document& document) const {
  std::vector<std::string> legend;
  for (const Mark& mark : kMarks) {
    if (marked_.contains(mark.source))
      legend.push_back(fmt::format("{} {}", mark.sign, mark.meaning));
  }
  if (!legend.empty() || !notes_.empty()) document.emplace_back("");
  if (!legend.empty()) document.emplace_back(fmt::format("{}", fmt::join(legend, "; ")));
  for (const auto& [text, metrics] : notes_) {
    document.emplace_back(fmt::format("{}: {}", fmt::join(metrics, ", "), text));
  }
}

}  // namespace counters::views
