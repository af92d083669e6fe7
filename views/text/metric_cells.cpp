#include "views/text/metric_cells.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <cmath>

#include "proto/runs.hpp"
#include "views/document/numbers.hpp"

namespace counters::views {
namespace {

struct Mark {
  v1::Source source;
  const char *sign, *meaning;
  std::string_view tool;
};

constexpr Mark kMarks[] = {
    {v1::ESTIMATED, "~", "estimated from the probed clock speed"},
    {v1::TRACED, "*", "traced by single-stepping, user space only"},
    {v1::SIMULATED, "†", "counted by the translator, user space only", kTranslator},
    {v1::SIMULATED, "‡",
     "simulated by Valgrind, user space only; a program that picks its code by the CPU may take "
     "another path under it",
     kValgrind},
    {v1::SCALED, "^", "scaled up from part of the time"},
};

/// Counts keep all their digits where those fit under the heading.
std::string median_text(const std::string& name, const v1::Metric& metric) {
  const double value = metric.median();
  if (metric.unit() == "%" && !traits_of(name).set.empty()) return significant(value) + "%";
  if (is_quotient(name) || !traits_of(name).set.empty())
    return value < 0.1 ? significant(value) : fmt::format("{:.2f}", value);
  const bool is_count = metric.unit().empty() && metric.source() != v1::ESTIMATED &&
                        metric.source() != v1::SCALED &&
                        (value >= 100 || value == std::round(value));
  if (is_count && grouped(value).size() < std::max<std::size_t>(name.size(), 7))
    return grouped(value);
  return quantity(value, metric.unit());
}

}  // namespace

std::string heading_of(const std::string& metric) {
  const std::string_view heading = traits_of(metric).heading;
  return heading.empty() ? metric : std::string(heading);
}

std::string spread_of(const v1::Metric& metric) {
  if (!metric.has_low() || !metric.has_high() || metric.median() <= 0 || metric.passes_size() == 1)
    return "";
  const double percent = 100 *
                         std::max(metric.high() - metric.median(), metric.median() - metric.low()) /
                         metric.median();
  // Rounded up, so that a spread never reads as none.
  if (percent > 0 && percent <= 0.09)
    return fmt::format("±{:.2f}%", std::ceil(percent * 100) / 100);
  return percent <= 9.9 ? fmt::format("±{:.1f}%", std::ceil(percent * 10) / 10)
                        : fmt::format("±{:.0f}%", std::ceil(percent));
}

bool lacks_pmu(const v1::Run& run) {
  const auto was_counted = [](const v1::Case& each) {
    const v1::Source source = metric_of(each, kCycles).source();
    return source == v1::HARDWARE || source == v1::SCALED;
  };
  return run.has_host() && !run.spec().has_imported() && run.host().core_pmus().empty() &&
         std::ranges::none_of(run.cases(), was_counted);
}

MetricCells::MetricCells(const v1::Run& run, bool is_brief)
    : is_brief_(is_brief), lacks_pmu_(is_brief && lacks_pmu(run)) {
  const auto add_wishes = [&](const v1::RunSpec& spec) {
    for (const std::string& list : spec.events()) {
      std::vector<std::string> names;
      boost::split(names, list, [](char c) { return c == ',' || c == ' '; });
      wanted_.insert(names.begin(), names.end());
    }
    wanted_.insert(spec.command().compare().metric());
    if (spec.simulate()) wanted_.insert({kInstructions, kIpc});
  };
  add_wishes(run.spec());
  std::ranges::for_each(run.spec().suite().benchmarks(), add_wishes);
}

bool MetricCells::is_wanted(const std::string& name) const {
  // Every other metric is there because the user asked for it.
  const MetricTraits::Origin origin = traits_of(name).origin;
  const bool comes_unasked = (origin != MetricTraits::kEvent && origin != MetricTraits::kOfSet) ||
                             name == kCycles || name == kInstructions || name == kBranches ||
                             name == kTaskClock || name == kPageFaults;
  return !is_brief_ || !comes_unasked || name == kWallTime || wanted_.contains(name);
}

bool MetricCells::shows(const std::string& name, const v1::Metric& metric, bool is_informative) {
  if (is_wanted(name) || is_informative) return true;
  // That there is no PMU is said once, at the top. Why a tool gave no count instead is news.
  if (!metric.has_median() && (!lacks_pmu_ || metric.has_tool()))
    note(name, "n/a, as " + metric.reason());
  return false;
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
  const Mark* mark = std::ranges::find_if(kMarks, [&](const Mark& each) {
    return each.source == metric.source() && each.tool == tool_of(metric);
  });
  const bool stands_in =
      !is_quotient(name) && (metric.source() == v1::ESTIMATED || metric.source() == v1::TRACED);
  if (metric.has_note() && !(stands_in && lacks_pmu_))
    note(name, (stands_in ? "not counted, as " : "") + metric.note());
  if (mark == std::end(kMarks)) return median_text(name, metric);
  marked_.insert(mark->sign);
  return mark->sign + median_text(name, metric);
}

std::string MetricCells::cell_with_spread(const std::string& name, const v1::Metric& metric) {
  const std::string spread = spread_of(metric);
  return cell(name, metric) + (spread.empty() ? "" : fmt::format(" {:>5}", spread));
}

void MetricCells::add_notes(Document& document) const {
  std::vector<std::string> legend;
  for (const Mark& mark : kMarks) {
    if (marked_.contains(mark.sign))
      legend.push_back(fmt::format("{} {}", mark.sign, mark.meaning));
  }
  if (!legend.empty() || !notes_.empty()) document.emplace_back("");
  if (!legend.empty()) document.emplace_back(fmt::format("{}", fmt::join(legend, "; ")));
  for (const auto& [text, metrics] : notes_) {
    document.emplace_back(fmt::format("{}: {}", fmt::join(metrics, ", "), text));
  }
}

}  // namespace counters::views
