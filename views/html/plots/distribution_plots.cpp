#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "proto/runs.hpp"
#include "views/document/numbers.hpp"
#include "views/html/plots/plots.hpp"

namespace counters::report {
namespace {

constexpr std::size_t kMostDots = 400;  // In a row.
constexpr std::size_t kRowsInPlot = 12;
constexpr std::size_t kMostSidesInPlot = 24;
constexpr std::size_t kMostDistributions = 24;
constexpr char kDistributionHeading[] = "Sample distributions";
constexpr char kDistributionKey[] =
    "A dot is a sample. The box spans the middle half of those kept, and the line is their median.";

struct Strip {
  std::string name;
  const v1::Case* of;
  std::string metric;
  /// Set only if the case has a slow tail, or the verdict rests on the mean.
  std::optional<double> mean;
};

/// Rows that share an axis.
struct StripGroup {
  std::string title;
  std::vector<Strip> strips;
  std::size_t sides_left_out = 0;
};

bool has_sampled(const v1::Case& of, const std::string& metric) {
  const v1::Metric& summary = metric_of(of, metric);
  return !summary.values().empty() || !summary.passes().empty() ||
         std::ranges::any_of(of.samples(), [&](const v1::Sample& sample) {
           return sample.values().contains(metric);
         });
}

double quantile_of(const std::vector<double>& sorted, double share) {
  const double position = share * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                   position - static_cast<double>(below));
}

/// One row of the plot. Samples are thinned at evenly spaced ranks, which keeps the distribution's
/// shape and both extremes.
Json strip_json(const Strip& strip, std::size_t most_dots) {
  std::vector<double> kept = kept_values(*strip.of, strip.metric);
  std::erase_if(kept, [](double value) { return !std::isfinite(value); });
  std::vector<std::pair<double, std::string_view>> set_aside;
  for (const v1::Sample& sample : strip.of->samples()) {
    if (!sample.has_set_aside()) continue;
    const auto value = sample.values().find(strip.metric);
    if (value == sample.values().end() || !std::isfinite(value->second)) continue;
    set_aside.emplace_back(value->second, sample.set_aside());
  }
  std::ranges::sort(kept);
  std::ranges::sort(set_aside);
  const std::size_t total = kept.size() + set_aside.size();
  const auto drawn = [&](std::size_t count) {
    return even_indices(count, share_of_marks(count, total, most_dots));
  };
  Json row = {{"name", strip.name},
              {"unit", metric_of(*strip.of, strip.metric).unit()},
              {"kept", Json::array()},
              {"setAside", Json::array()},
              {"thinned", total > most_dots}};
  for (const std::size_t at : drawn(kept.size())) row["kept"].push_back(kept[at]);
  for (const std::size_t at : drawn(set_aside.size())) {
    row["setAside"].push_back({{"value", set_aside[at].first}, {"reason", set_aside[at].second}});
  }
  if (!kept.empty()) {
    row["quartiles"] = {quantile_of(kept, 0.25), quantile_of(kept, 0.5), quantile_of(kept, 0.75)};
    if (strip.mean) row["mean"] = *strip.mean;
  }
  return row;
}

/// Unrelated cases may differ a thousandfold, so `is_relative` draws each around its own median.
Plot distribution_plot(const StripGroup& group, bool is_relative) {
  Plot plot{.title = group.title,
            .alternative = "Distribution of the samples.",
            .data = {{"kind", "distribution"}, {"relative", is_relative}}};
  const std::size_t most_dots =
      kMostDots * kRowsInPlot / std::max(kRowsInPlot, group.strips.size());
  std::set<std::string> axes;
  for (const Strip& strip : group.strips) {
    const v1::Metric& metric = metric_of(*strip.of, strip.metric);
    axes.insert(axis_title(strip.metric, metric.source()));
    Json row = strip_json(strip, most_dots);
    if (row["thinned"].get<bool>()) {
      plot.caption = fmt::format(
          "Thinned to about {} samples a row, evenly by rank and with the extremes. The boxes are "
          "of all.",
          most_dots);
    }
    if (metric.has_median()) {
      plot.alternative += fmt::format(" {}: median {} of {}.", strip.name,
                                      views::quantity(metric.median(), metric.unit()),
                                      counted(metric.samples(), "sample"));
    }
    plot.data["rows"].push_back(std::move(row));
  }
  if (group.sides_left_out > 0) {
    plot.add_to_caption(fmt::format("Not drawn: {}.", counted(group.sides_left_out, "more side")));
  }
  plot.data["axis"] =
      fmt::format("{}{}", fmt::join(axes, ", "), is_relative ? " against its median" : "");
  return plot;
}

/// The metric to plot: wall time, or else the first metric that has samples. Empty if none has.
std::string plotted_metric(const v1::Case& of) {
  if (has_sampled(of, kWallTime)) return kWallTime;
  for (const std::string& name : of.metric_order()) {
    if (has_sampled(of, name)) return name;
  }
  return "";
}

std::vector<StripGroup> unrelated_groups(const v1::Run& run) {
  std::vector<StripGroup> groups;
  bool is_open = false;
  for (const v1::Case& each : run.cases()) {
    Strip strip{each.name(), &each, plotted_metric(each)};
    if (strip.metric.empty()) continue;
    if (const v1::Metric& metric = metric_of(each, strip.metric);
        metric.has_tail() && metric.has_mean()) {
      strip.mean = metric.mean();
    }
    std::string title;
    if (run.spec().has_sum()) {
      title = each.name().substr(each.name().rfind('/') + 1);
      strip.name = parameter_of(each, "variant");
    } else if (is_region(each) && !run.spec().has_suite()) {
      title = "Regions";
      strip.name = *region_of(each);
    }
    // Nothing can be drawn relative to a median of 0, so such a case stands alone.
    const bool can_share = metric_of(each, strip.metric).median() > 0;
    if (!is_open || !can_share || groups.back().title != title) groups.push_back({title, {}});
    groups.back().strips.push_back(std::move(strip));
    is_open = can_share && groups.back().strips.size() < kRowsInPlot;
  }
  return groups;
}

bool mean_matters(const v1::Comparison::Row* row) {
  return row->means().decide() || row->means().has_tail();
}

/// The benchmarks that changed most come first, and the baseline first in each.
std::vector<StripGroup> compared_groups(const v1::Comparison& comparison, const CaseFinder& find) {
  const ComparedRows rows = deciding_rows(comparison);
  std::map<std::string, ComparedRows> by_base;
  for (const v1::Comparison::Row* row : rows) by_base[row->base_case()].push_back(row);
  ComparedRows by_size = rows;
  std::ranges::stable_sort(by_size, std::greater(), change_size);

  std::vector<StripGroup> groups;
  for (const v1::Comparison::Row* largest : by_size) {
    const auto benchmark = by_base.extract(largest->base_case());
    if (benchmark.empty()) continue;
    StripGroup group{comparison.sides().empty() ? "" : largest->name(), {}};
    const ComparedRows sides = most_changed_sides(benchmark.mapped(), kMostSidesInPlot - 1);
    if (sides.size() + 1 == kMostSidesInPlot) {
      group.sides_left_out = benchmark.mapped().size() - sides.size();
    }
    const auto add = [&](std::uint32_t side, const std::string& name, std::optional<double> mean) {
      const v1::Case* const found = find(side, name);
      if (found == nullptr || !has_sampled(*found, largest->metric())) return;
      const bool is_named = std::cmp_less(side, comparison.sides_size());
      group.strips.push_back({is_named ? comparison.sides(static_cast<int>(side)) : name, found,
                              largest->metric(), mean});
    };
    const auto telling = std::ranges::find_if(sides, mean_matters);
    add(0, largest->base_case(),
        telling == sides.end() ? std::nullopt : std::optional((*telling)->means().base()));
    for (const v1::Comparison::Row* row : sides) {
      add(row->side(), row->new_case(),
          mean_matters(row) ? std::optional(row->means().new_()) : std::nullopt);
    }
    if (!group.strips.empty()) groups.push_back(std::move(group));
  }
  return groups;
}

}  // namespace

PlotSection distribution_section(const v1::Run& run) {
  PlotSection section{kDistributionHeading, kDistributionKey, {}, true};
  std::size_t shown = 0;
  std::size_t total = 0;
  for (const StripGroup& group : unrelated_groups(run)) {
    total += group.strips.size();
    if (section.plots.size() == kMostDistributions) continue;
    section.plots.push_back(distribution_plot(group, group.strips.size() > 1));
    shown = total;
  }
  if (shown < total) {
    section.introduction +=
        fmt::format(" Only the first {} of {} are drawn.", shown, counted(total, "case"));
  }
  return section;
}

PlotSection distribution_section(const v1::Comparison& comparison, const CaseFinder& find) {
  PlotSection section{kDistributionHeading, kDistributionKey, {}, true};
  const std::vector<StripGroup> groups = compared_groups(comparison, find);
  for (std::size_t at = 0; at < std::min(groups.size(), kMostDistributions); ++at) {
    section.plots.push_back(distribution_plot(groups[at], false));
  }
  if (groups.size() > kMostDistributions) {
    section.introduction += fmt::format(" Of {}, only the {} that changed most are drawn.",
                                        counted(groups.size(), "benchmark"), kMostDistributions);
  }
  return section;
}

}  // namespace counters::report
