#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "views/html/plots/plots.hpp"
#include "views/html/plots/terminal_words.hpp"

namespace counters::report {
namespace {

constexpr std::size_t kMostNamedRatios = 50;
constexpr std::size_t kMostUnnamedRatios = 600;
constexpr std::size_t kMostPlottedSides = 24;

struct NamedRatio {
  std::string name;
  const v1::Comparison::Row* row;
};
using NamedRatios = std::vector<NamedRatio>;

/// 0 if the row has none.
double plotted_ratio(const v1::Comparison::Row& row) {
  return judged_change(row).ratio.value_or(0);
}

bool fits_log_axis(const v1::Comparison::Row& row) {
  return plotted_ratio(row) > 0 && std::isfinite(plotted_ratio(row)) && !row.optimised_away();
}

Json ratio_json(const std::string& name, const v1::Comparison::Row& row) {
  const JudgedChange change = judged_change(row);
  Json remarks = Json::array();
  if (row.means().decide() && row.has_ratio()) {
    remarks.push_back("median " + views::percent_change(row.ratio()));
  }
  for (const std::string& remark : {slow_tail_text(row), row.reason()}) {
    if (!remark.empty()) remarks.push_back(remark);
  }
  return {{"name", name},
          {"unit", row.unit()},
          {"base", number_or_null(change.base)},
          {"new", number_or_null(change.changed)},
          {"ratio", plotted_ratio(row)},
          {"low", number_or_null(change.low)},
          {"high", number_or_null(change.high)},
          {"ofMeans", row.means().decide()},
          {"remarks", std::move(remarks)},
          {"verdict", v1::Verdict_Name(row.verdict())}};
}

Plot ratio_plot(const std::string& title, const std::string& axis, const NamedRatios& ratios) {
  Plot plot{.title = title, .data = {{"kind", "ratios"}, {"axis", axis}, {"named", true}}};
  for (const auto& [name, row] : ratios) plot.data["rows"].push_back(ratio_json(name, *row));
  plot.alternative =
      fmt::format("{}, from {:+.1f}% for {} to {:+.1f}% for {}.", counted(ratios.size(), "change"),
                  100 * (plotted_ratio(*ratios.front().row) - 1), ratios.front().name,
                  100 * (plotted_ratio(*ratios.back().row) - 1), ratios.back().name);
  return plot;
}

bool is_of_means(const NamedRatio& ratio) { return ratio.row->means().decide(); }

std::string ratio_axis(const std::string& metric, const NamedRatios& ratios) {
  std::set<std::string> titles;
  for (const NamedRatio& ratio : ratios) titles.insert(axis_title(metric, ratio.row->source()));
  return fmt::format("change in {}", fmt::join(titles, ", "));
}

/// One plot or, if there are too many ratios to name, two: all ratios without names, and the
/// highest and lowest with names.
std::vector<Plot> sorted_ratio_plots(const std::string& title, const std::string& metric,
                                     NamedRatios ratios) {
  std::ranges::stable_sort(ratios, std::greater(),
                           [](const NamedRatio& ratio) { return plotted_ratio(*ratio.row); });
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

constexpr char kMeansKey[] =
    "A change marked \"mean\" is that of the means, which gave its verdict, with a 99% interval.";

/// A section with no plots yet. Its introduction says so if only `drawn` of the `sides` are
/// plotted.
PlotSection ratio_section(const char* heading, std::size_t drawn, std::size_t sides) {
  PlotSection section{heading, kRatioKey, {}};
  if (drawn < sides) {
    section.introduction += fmt::format(
        " Of {}, only {} are drawn: the worse ones first, then those that changed most.",
        counted(sides, "new side"), drawn);
  }
  return section;
}

std::vector<Plot> side_plots(const v1::Comparison& comparison, std::uint32_t side,
                             NamedRatios ratios) {
  const std::size_t without =
      std::erase_if(ratios, [](const NamedRatio& ratio) { return !fits_log_axis(*ratio.row); });
  if (ratios.empty()) return {};
  const bool has_means = std::ranges::any_of(ratios, is_of_means);
  std::vector<Plot> plots =
      sorted_ratio_plots(sides_title(comparison, side), comparison.metric(), ratios);
  for (Plot& plot : plots) {
    if (has_means) plot.add_to_caption(kMeansKey);
    if (without > 0) {
      plot.add_to_caption(fmt::format("Not drawn: {} with no ratio or optimised away.",
                                      counted(without, "benchmark")));
    }
    for (const v1::Comparison::Total& total : comparison.totals()) {
      if (total.side() != side || total.metric() != comparison.metric()) continue;
      // The geomean is of the medians, so omit it beside bars of means: it could point the opposite
      // way from all of them.
      if (total.ratio() > 0 && ratios.size() > 1 && !has_means)
        plot.data["geomean"] = total.ratio();
      if (total.hidden() > 0) {
        plot.add_to_caption("Hidden: " + counted(total.hidden(), "small change") + ".");
      }
    }
  }
  return plots;
}

Plot metrics_plot(const v1::Comparison::Row& deciding, NamedRatios ratios) {
  const std::size_t all = ratios.size();
  if (all > kMostNamedRatios) {
    std::ranges::stable_sort(ratios, std::greater(), [](const NamedRatio& ratio) {
      return std::pair(ratio.row->decides(), change_size(ratio.row));
    });
    ratios.resize(kMostNamedRatios);
  }
  Plot plot =
      ratio_plot(deciding.new_case() + " against " + deciding.base_case(), "change", ratios);
  plot.caption = deciding.metric() + " decides the verdict.";
  if (std::ranges::any_of(ratios, is_of_means)) plot.add_to_caption(kMeansKey);
  if (ratios.size() < all) {
    plot.add_to_caption(fmt::format("Of {}, only the {} that changed most are drawn.",
                                    counted(all, "metric"), ratios.size()));
  }
  return plot;
}

}  // namespace

PlotSection benchmark_ratio_section(const v1::Comparison& comparison) {
  const ComparedRows rows = deciding_rows(comparison);
  std::map<std::uint32_t, NamedRatios> sides;
  for (const v1::Comparison::Row* row : rows) sides[row->side()].push_back({row->name(), row});
  const ComparedRows drawn = most_changed_sides(rows, kMostPlottedSides);
  PlotSection section = ratio_section("Change by benchmark", drawn.size(), sides.size());
  for (const v1::Comparison::Row* row : drawn) {
    std::ranges::move(side_plots(comparison, row->side(), std::move(sides[row->side()])),
                      std::back_inserter(section.plots));
  }
  return section;
}

PlotSection metric_ratio_section(const v1::Comparison& comparison) {
  const ComparedRows rows = deciding_rows(comparison);
  const ComparedRows drawn = most_changed_sides(rows, kMostPlottedSides);
  PlotSection section = ratio_section("Change by metric", drawn.size(), rows.size());
  for (const v1::Comparison::Row* deciding : drawn) {
    NamedRatios ratios;
    for (const v1::Comparison::Row& row : comparison.rows()) {
      if (row.new_case() != deciding->new_case() || !fits_log_axis(row)) continue;
      if (row.verdict() == v1::INCOMPARABLE && !row.decides()) continue;
      ratios.push_back({axis_title(row.metric(), row.source()), &row});
    }
    if (!ratios.empty()) section.plots.push_back(metrics_plot(*deciding, std::move(ratios)));
  }
  return section;
}

}  // namespace counters::report
