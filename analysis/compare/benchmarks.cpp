#include "analysis/compare/benchmarks.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/compare/comparison.hpp"
#include "proto/runs.hpp"

namespace counters::analysis {
namespace {

using v1::Comparison;

/// Marks a time that has changed while the instructions account for less than a tenth of that.
void note_same_instructions(std::vector<Comparison::Row>& rows) {
  constexpr double kShareOfChange = 0.1;
  const auto time = std::ranges::find(rows, kWallTime, &Comparison::Row::metric);
  const auto work = std::ranges::find(rows, kInstructions, &Comparison::Row::metric);
  if (time == rows.end() || work == rows.end() || !time->has_ratio() || !work->has_ratio()) return;
  const bool has_changed = time->verdict() == v1::WORSE || time->verdict() == v1::BETTER;
  if (has_changed &&
      std::abs(std::log(work->ratio())) < kShareOfChange * std::abs(std::log(time->ratio())))
    time->set_same_instructions(true);
}

/// `cases` has an entry for each side, which is null where the side lacks the benchmark.
void add_benchmark(const std::string& name, const std::vector<const v1::Case*>& cases,
                   const v1::CommandSpec& spec, Comparison& comparison) {
  const auto has_figures = [](const v1::Case* of) {
    return of != nullptr && !of->metrics().empty();
  };
  for (std::uint32_t side = 0; side < cases.size(); ++side) {
    const v1::Case* own = cases[side];
    if (own == nullptr || own->has_failure()) {
      Comparison::Unmatched& unmatched = *comparison.add_unmatched();
      unmatched.set_name(name);
      unmatched.set_side(side);
      if (own != nullptr) unmatched.set_failure(own->failure());
      unmatched.set_blocks_gate(own != nullptr || cases.front() != nullptr ||
                                !spec.harness().allow_new());
    }
    if (side == 0 || !has_figures(cases.front()) || !has_figures(own)) continue;
    std::vector<Comparison::Row> rows =
        compare_metrics(*cases.front(), *own, spec.compare(), cases.size());
    note_same_instructions(rows);
    for (Comparison::Row& row : rows) {
      row.set_name(name);
      *comparison.add_rows() = std::move(row);
    }
  }
}

double geometric_mean_of(const std::vector<const v1::Case*>& benchmarks, const auto& value_of) {
  double logarithms = 0;
  for (const v1::Case* each : benchmarks) logarithms += std::log(value_of(*each));
  return std::exp(logarithms / static_cast<double>(benchmarks.size()));
}

void sum_up_metric(const std::vector<const v1::Case*>& benchmarks, const std::string& name,
                   v1::Case& whole) {
  const auto mean_of = [&](double (v1::Metric::*field)() const) {
    return geometric_mean_of(benchmarks,
                             [&](const v1::Case& of) { return (metric_of(of, name).*field)(); });
  };
  if (!std::isnormal(mean_of(&v1::Metric::median))) return;
  v1::Metric& metric = (*whole.mutable_metrics())[name] = metric_of(*benchmarks.front(), name);
  whole.add_metric_order(name);
  metric.clear_passes();
  metric.clear_mean();
  metric.clear_tail();
  metric.clear_note();
  metric.set_median(mean_of(&v1::Metric::median));
  if (metric.has_low()) metric.set_low(mean_of(&v1::Metric::low));
  if (metric.has_high()) metric.set_high(std::max(metric.low(), mean_of(&v1::Metric::high)));
  for (v1::Sample& sample : *whole.mutable_samples()) {
    const double value = geometric_mean_of(benchmarks, [&](const v1::Case& of) {
      const auto& values = of.samples(static_cast<int>(sample.round())).values();
      return values.contains(name) ? values.at(name) : 0;
    });
    if (std::isnormal(value)) (*sample.mutable_values())[name] = value;
  }
}

}  // namespace

v1::Comparison compare_benchmarks(const v1::Run& run, const std::vector<std::string>& sides) {
  Comparison comparison;
  comparison.set_of_harness(true);
  comparison.mutable_sides()->Add(sides.begin(), sides.end());
  *comparison.mutable_warnings() = run.warnings();
  std::vector<std::string> names;
  std::map<std::string, std::vector<const v1::Case*>> cases;
  for (const v1::Case& each : run.cases()) {
    if (!each.has_benchmark()) continue;
    const auto [entry, is_new] = cases.try_emplace(each.benchmark(), sides.size());
    if (is_new) names.push_back(each.benchmark());
    entry->second.at(side_of(each)) = &each;
    comparison.set_cores(std::max<std::uint32_t>(comparison.cores(), each.cpus_size()));
  }
  for (const std::string& name : names)
    add_benchmark(name, cases[name], run.spec().command(), comparison);
  conclude_suite(run.spec().command().compare(), comparison);
  return comparison;
}

void sum_up_benchmarks(const std::vector<const v1::Case*>& benchmarks, v1::Case& whole) {
  if (benchmarks.empty()) return;
  const int rounds = std::ranges::min(benchmarks, {}, &v1::Case::samples_size)->samples_size();
  for (int round = 0; round < rounds; ++round) whole.add_samples()->set_round(round);
  for (const std::string& name : benchmarks.front()->metric_order())
    sum_up_metric(benchmarks, name, whole);
  if (whole.metrics().empty()) whole.clear_samples();
}

}  // namespace counters::analysis
