#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "plots.hpp"

namespace counters::report {
namespace {

constexpr std::size_t kMostNamedRatios = 50;
constexpr std::size_t kMostUnnamedRatios = 600;

struct NamedRatio {
  std::string name;
  const v1::Comparison::Row* row;
};
using NamedRatios = std::vector<NamedRatio>;

bool fits_log_axis(const v1::Comparison::Row& row) {
  return row.ratio() > 0 && std::isfinite(row.ratio()) && !row.optimised_away();
}

Plot ratio_plot(const std::string& title, const std::string& axis, const NamedRatios& ratios) {
  Plot plot{.title = title, .data = {{"kind", "ratios"}, {"axis", axis}, {"named", true}}};
  for (const auto& [name, row] : ratios) {
    plot.data["rows"].push_back({{"name", name},
                                 {"unit", row->unit()},
                                 {"base", number_or_null(row->has_base(), row->base())},
                                 {"new", number_or_null(row->has_new_(), row->new_())},
                                 {"ratio", row->ratio()},
                                 {"low", number_or_null(row->has_low(), row->low())},
                                 {"high", number_or_null(row->has_high(), row->high())},
                                 {"verdict", v1::Verdict_Name(row->verdict())}});
  }
  plot.alternative =
      fmt::format("{}, from {:+.1f}% for {} to {:+.1f}% for {}.", counted(ratios.size(), "change"),
                  100 * (ratios.front().row->ratio() - 1), ratios.front().name,
                  100 * (ratios.back().row->ratio() - 1), ratios.back().name);
  return plot;
}

std::string ratio_axis(const std::string& metric, const NamedRatios& ratios) {
  std::set<std::string> titles;
  for (const NamedRatio& ratio : ratios) titles.insert(axis_title(metric, ratio.row->source()));
  return fmt::format("change in {}", fmt::join(titles, ", "));
}

/// Too many to name get two plots: the shape of all, and both ends with their names.
std::vector<Plot> sorted_ratio_plots(const std::string& title, const std::string& metric,
                                     NamedRatios ratios) {
  std::ranges::stable_sort(ratios, std::greater(),
                           [](const NamedRatio& ratio) { return ratio.row->ratio(); });
  const std::string axis = ratio_axis(metric, ratios);
  if (ratios.size() <= kMostNamedRatios) return {ratio_plot(title, axis, ratios)};

  NamedRatios spaced;
  for (const std::size_t at : even_indices(ratios.size(), kMostUnnamedRatios)) {
    spaced.push_back(ratios[at]);
  }
  const std::string all = counted(ratios.size(), "benchmark");
  Plot shape = ratio_plot(title, axis, spaced);
  shape.data["named"] = false;
  shape.caption = spaced.size() == ratios.size()
                      ? fmt::format("All {}.", all)
                      : fmt::format("{} of {}, evenly by rank.", spaced.size(), all);
  ratios.erase(ratios.begin() + kMostNamedRatios / 2, ratios.end() - kMostNamedRatios / 2);
  Plot ends = ratio_plot(title, axis, ratios);
  ends.caption = fmt::format("The {} at each end of {}.", kMostNamedRatios / 2, all);
  return {std::move(shape), std::move(ends)};
}

std::string sides_title(const v1::Comparison& comparison, std::uint32_t side) {
  if (std::cmp_greater_equal(side, comparison.sides_size())) return "";
  return fmt::format("{} against {}", comparison.sides(static_cast<int>(side)),
                     comparison.sides(0));
}

constexpr char kRatioKey[] =
    "New over baseline on a logarithmic axis, so that half and double lie equally far from no "
    "change. A line is the interval.";

}  // namespace

ComparedRows deciding_rows(const v1::Comparison& comparison) {
  ComparedRows rows;
  for (const v1::Comparison::Row& row : comparison.rows()) {
    if (row.decides()) rows.push_back(&row);
  }
  return rows;
}

PlotSection benchmark_ratio_section(const v1::Comparison& comparison) {
  std::map<std::uint32_t, NamedRatios> sides;
  for (const v1::Comparison::Row* row : deciding_rows(comparison)) {
    sides[row->side()].push_back({row->name(), row});
  }
  PlotSection section{"Change by benchmark", kRatioKey, {}};
  for (auto& [side, ratios] : sides) {
    const std::size_t without =
        std::erase_if(ratios, [](const NamedRatio& ratio) { return !fits_log_axis(*ratio.row); });
    if (ratios.empty()) continue;
    for (Plot& plot :
         sorted_ratio_plots(sides_title(comparison, side), comparison.metric(), ratios)) {
      const auto note = [&plot](const std::string& text) {
        plot.caption += (plot.caption.empty() ? "" : " ") + text;
      };
      if (without > 0) {
        note(fmt::format("Not drawn: {} with no ratio or optimised away.",
                         counted(without, "benchmark")));
      }
      for (const v1::Comparison::Total& total : comparison.totals()) {
        if (total.side() != side || total.metric() != comparison.metric()) continue;
        if (total.ratio() > 0 && ratios.size() > 1) plot.data["geomean"] = total.ratio();
        if (total.hidden() > 0) note("Hidden: " + counted(total.hidden(), "small change") + ".");
      }
      section.plots.push_back(std::move(plot));
    }
  }
  return section;
}

PlotSection metric_ratio_section(const v1::Comparison& comparison) {
  PlotSection section{"Change by metric", kRatioKey, {}};
  for (const v1::Comparison::Row* deciding : deciding_rows(comparison)) {
    NamedRatios ratios;
    for (const v1::Comparison::Row& row : comparison.rows()) {
      if (row.new_case() != deciding->new_case() || !fits_log_axis(row)) continue;
      if (row.verdict() == v1::INCOMPARABLE && !row.decides()) continue;
      ratios.push_back({axis_title(row.metric(), row.source()), &row});
    }
    if (ratios.empty()) continue;
    section.plots.push_back(
        ratio_plot(deciding->new_case() + " against " + deciding->base_case(), "change", ratios));
    section.plots.back().caption = deciding->metric() + " decides the verdict.";
  }
  return section;
}

}  // namespace counters::report
