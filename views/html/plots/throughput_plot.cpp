#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

#include "base/quantities.hpp"
#include "proto/runs.hpp"
#include "views/document/numbers.hpp"
#include "views/html/plots/plots.hpp"

namespace counters::report {
namespace {

struct VariantCurve {
  std::string variant;
  std::map<std::uint64_t, const v1::Metric*> by_size;
};

/// 0 if the case has none, as in a file that was edited.
std::uint64_t size_in_bytes(const v1::Case& of) {
  const std::string text = parameter_of(of, "size");
  std::uint64_t bytes = 0;
  std::from_chars(text.data(), text.data() + text.size(), bytes);
  return bytes;
}

std::vector<VariantCurve> variant_curves(const v1::Run& run) {
  std::vector<VariantCurve> curves;
  for (const v1::Case& each : run.cases()) {
    const v1::Metric& metric = metric_of(each, kThroughput);
    if (size_in_bytes(each) == 0 || !(metric.median() > 0)) continue;
    const std::string variant = parameter_of(each, "variant");
    auto curve = std::ranges::find(curves, variant, &VariantCurve::variant);
    if (curve == curves.end()) curve = curves.insert(curve, {variant, {}});
    curve->by_size[size_in_bytes(each)] = &metric;
  }
  return curves;
}

Json curve_json(const VariantCurve& curve, const std::set<std::uint64_t>& sizes) {
  Json points = Json::array();
  for (const std::uint64_t size : sizes) {
    const auto found = curve.by_size.find(size);
    const v1::Metric& metric =
        found == curve.by_size.end() ? v1::Metric::default_instance() : *found->second;
    points.push_back({{"size", size},
                      {"median", number_or_null(metric.has_median(), metric.median())},
                      {"low", number_or_null(metric.has_low(), metric.low())},
                      {"high", number_or_null(metric.has_high(), metric.high())}});
  }
  return {{"name", curve.variant}, {"points", std::move(points)}};
}

void add_caches(const v1::Run& run, Plot& plot) {
  std::vector<std::string> names;
  plot.data["caches"] = Json::array();
  for (const v1::Host::Cache& cache : run.host().caches()) {
    names.push_back(fmt::format("L{} {}", cache.level(), format_size(cache.bytes())));
    plot.data["caches"].push_back({{"name", names.back()}, {"size", cache.bytes()}});
  }
  plot.caption =
      names.empty() ? "The sizes of this machine's caches are unknown."
                    : fmt::format("Data caches, as one CPU sees them: {}.", fmt::join(names, ", "));
  if (run.spec().sum().threads() > 1) plot.caption += " A size is that of all threads together.";
}

}  // namespace

PlotSection throughput_section(const v1::Run& run) {
  const std::vector<VariantCurve> curves = variant_curves(run);
  if (!run.spec().has_sum() || curves.empty()) return {};
  std::set<std::uint64_t> sizes;
  for (const VariantCurve& curve : curves) {
    for (const auto& point : curve.by_size) sizes.insert(point.first);
  }
  const bool has_curves = sizes.size() > 1;
  Plot plot{.alternative = "Throughput of each variant.",
            .data = {{"kind", has_curves ? "throughput" : "bars"},
                     {"axis", axis_title(kThroughput, curves[0].by_size.begin()->second->source())},
                     {"unit", "bytes/s"}}};
  for (const VariantCurve& curve : curves) {
    plot.data["series"].push_back(curve_json(curve, sizes));
    const auto& [size, metric] = *curve.by_size.rbegin();
    plot.alternative +=
        fmt::format(" {}: {} at {}.", curve.variant, views::quantity(metric->median(), "bytes/s"),
                    format_size(size));
  }
  if (has_curves) add_caches(run, plot);
  return {has_curves ? "Throughput against size" : "Throughput",
          "Medians with their 95% intervals. Higher is better.",
          {std::move(plot)}};
}

}  // namespace counters::report
