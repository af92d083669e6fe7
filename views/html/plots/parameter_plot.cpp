#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <map>
#include <set>

#include "proto/runs.hpp"
#include "views/html/plots/plots.hpp"

namespace counters::report {
namespace {

using Settings = std::map<std::string, std::string>;
using CaseCurve = std::map<double, const v1::Case*>;

std::optional<double> finite_number(const std::string& text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool is_whole = error == std::errc() && end == text.data() + text.size();
  return is_whole && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

/// The placeholder that has the most values among those whose values are all numbers.
std::optional<std::string> numeric_setting(const v1::Run& run) {
  std::map<std::string, std::set<std::optional<double>>> values;
  for (const v1::Case& each : run.cases()) {
    for (const auto& [name, value] : settings_of(each)) values[name].insert(finite_number(value));
  }
  std::optional<std::string> best;
  for (const auto& [name, numbers] : values) {
    const std::size_t to_beat = best ? values.at(*best).size() : 1;
    if (!numbers.contains(std::nullopt) && numbers.size() > to_beat) best = name;
  }
  return best;
}

/// Cases that differ in `setting` alone. Benchmarks of a suite that have equal settings come in the
/// file's order, so each goes to the first curve that lacks its number.
std::vector<CaseCurve> curves_along(const v1::Run& run, const std::string& setting) {
  std::vector<CaseCurve> curves;
  std::vector<Settings> others;
  for (const v1::Case& each : run.cases()) {
    Settings own = settings_of(each);
    const auto varied = own.extract(setting);
    if (!varied || is_region(each)) continue;
    const double number = finite_number(varied.mapped()).value();
    std::size_t index = 0;
    while (index < curves.size() && (others[index] != own || curves[index].contains(number)))
      ++index;
    if (index == curves.size()) {
      curves.emplace_back();
      others.push_back(own);
    }
    curves[index][number] = &each;
  }
  return curves;
}

Json points_of(const CaseCurve& curve) {
  Json points = Json::array();
  for (const auto& [number, of] : curve) {
    const v1::Metric& time = metric_of(*of, kWallTime);
    points.push_back({{"x", number},
                      {"name", of->name()},
                      {"median", number_or_null(time.has_median(), time.median())},
                      {"low", number_or_null(time.has_low(), time.low())},
                      {"high", number_or_null(time.has_high(), time.high())}});
  }
  return points;
}

}  // namespace

PlotSection parameter_section(const v1::Run& run) {
  constexpr std::size_t kMostCurves = 8;
  const std::optional<std::string> setting = numeric_setting(run);
  const auto has_time = [](const v1::Case& each) {
    return metric_of(each, kWallTime).has_median();
  };
  if (!setting || std::ranges::none_of(run.cases(), has_time)) return {};
  const std::vector<CaseCurve> curves = curves_along(run, *setting);
  Plot plot{
      .alternative = fmt::format("The time for each value of {}, as in the table below.", *setting),
      .data = {{"kind", "parameter"},
               {"axis", axis_title(kWallTime, v1::SOFTWARE)},
               {"parameter", *setting},
               {"unit", "ns"},
               {"series", Json::array()}}};
  for (std::size_t index = 0; index < std::min(curves.size(), kMostCurves); ++index) {
    plot.data["series"].push_back({{"name", curves[index].begin()->second->name() + " and so on"},
                                   {"points", points_of(curves[index])}});
  }
  if (curves.size() > kMostCurves) {
    plot.caption = fmt::format("The first {} of {} curves.", kMostCurves, curves.size());
  }
  return {"Time against " + *setting,
          "Medians with their 95% intervals. Lower is better.",
          {std::move(plot)}};
}

}  // namespace counters::report
