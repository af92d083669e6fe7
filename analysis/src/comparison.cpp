#include "analysis/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/sequential.hpp"
#include "analysis/verdict.hpp"
#include "builds.hpp"
#include "causes.hpp"
#include "proto/runs.hpp"
#include "proto/text.hpp"
#include "rows.hpp"

namespace counters::analysis {
namespace {

using v1::Comparison;

/// Two copies of one program can differ by this much for good, by where their pages lie.
constexpr double kProcessFloorNs = 80'000;

double alpha_for(std::size_t commands, const v1::CompareSpec& spec) {
  return kComparisonAlpha / static_cast<double>((commands - 1) * std::max(spec.suite_size(), 1U));
}

Rule rule_for(const v1::Case& base, const std::string& metric, const v1::CompareSpec& spec,
              std::size_t commands) {
  Rule rule{.alpha = alpha_for(commands, spec),
            .margin = spec.margin(),
            .higher_is_better = is_higher_better(metric, metric_of(base, metric))};
  if (is_region(base)) return rule;
  if (metric_of(base, metric).unit() == "ns") rule.floor = kProcessFloorNs;
  if (metric.starts_with("cycles") || metric.starts_with("cpu-cycles")) {
    rule.floor = kProcessFloorNs * metric_of(base, kFrequency).median() / 1e9;
  }
  return rule;
}

std::vector<Pair> pairs_of(const v1::Case& base, const v1::Case& changed,
                           const std::string& metric) {
  const auto by_rounds = [&](const v1::Case& of) {
    std::map<std::uint32_t, double> by_round;
    for (const v1::Sample& sample : of.samples()) {
      const auto value = sample.values().find(metric);
      if (!sample.has_set_aside() && value != sample.values().end()) {
        by_round[sample.round()] = value->second;
      }
    }
    return by_round;
  };
  const std::map<std::uint32_t, double> others = by_rounds(changed);
  std::vector<Pair> pairs;
  for (const auto& [round, value] : by_rounds(base)) {
    if (const auto other = others.find(round); other != others.end()) {
      pairs.push_back({value, other->second});
    }
  }
  return pairs;
}

/// User plus system time, which unlike task-clock includes each exit; a region has only the latter.
Comparison::Row busy_row(const v1::Case& base, const v1::Case& changed) {
  std::vector<Pair> pairs = pairs_of(base, changed, kUserTime);
  const std::vector<Pair> system = pairs_of(base, changed, kSystemTime);
  for (std::size_t index = 0; index < std::min(pairs.size(), system.size()); ++index) {
    pairs[index].base += system[index].base;
    pairs[index].changed += system[index].changed;
  }
  if (pairs.empty()) pairs = pairs_of(base, changed, "task-clock");
  Comparison::Row row;
  if (!pairs.empty()) judge_pairs(pairs, {}, row);
  return row;
}

Comparison::Row make_row(const v1::Case& base, const v1::Case& changed, const std::string& metric,
                         const Rule& rule) {
  Comparison::Row row = begin_row(base, changed, metric);
  const std::vector<Pair> pairs = pairs_of(base, changed, metric);
  if (const std::optional<std::string> mismatch = find_mismatch(base, changed, metric)) {
    row.set_verdict(v1::INCOMPARABLE);
    row.set_reason(*mismatch);
  } else if (row.source() == v1::SIMULATED) {
    judge_exact(kept_values(base, metric), kept_values(changed, metric), rule.margin, row);
  } else if (pairs.empty()) {
    row.set_verdict(v1::INCONCLUSIVE);
    row.set_reason("no round has a value on both sides");
  } else {
    judge_pairs(pairs, rule, row);
  }
  return row;
}

std::vector<Comparison::Row> rows_of(const v1::Case& base, const v1::Case& changed,
                                     const v1::CompareSpec& spec, std::size_t commands) {
  std::vector<Comparison::Row> rows;
  for (const std::string& metric : base.metric_order()) {
    rows.push_back(make_row(base, changed, metric, rule_for(base, metric, spec, commands)));
    rows.back().set_decides(metric == spec.metric() && !is_region(base));
  }
  add_causes(busy_row(base, changed), rows);
  return rows;
}

/// Such a region has no row, and may be lost behind a wrapper.
void warn_of_lone_regions(const v1::Run& run, Comparison& comparison) {
  std::map<std::string, int> sides_with;
  for (const v1::Case& each : run.cases()) {
    if (is_region(each)) ++sides_with[parameter_of(each, "region")];
  }
  std::vector<std::string> lone;
  for (const auto& [path, sides] : sides_with) {
    if (sides < run.spec().command().commands_size()) lone.push_back(shortened(path, 60));
  }
  if (lone.empty()) return;
  add_warning(comparison, "regions-differ",
              fmt::format("not every command reported these regions: {}", fmt::join(lone, ", ")));
}

void conclude(const v1::CompareSpec& spec, bool is_whole, Comparison& comparison) {
  std::vector<v1::Verdict> verdicts(is_whole ? 0 : 1, v1::INCOMPARABLE);
  std::vector<Comparison::Gate> gates(is_whole ? 0 : 1, Comparison::UNDECIDED);
  for (const Comparison::Row& row : comparison.rows()) {
    if (!row.decides()) continue;
    verdicts.push_back(row.verdict());
    gates.push_back(gate_of(row, spec.fail_above()));
  }
  if (verdicts.empty()) verdicts = {v1::INCOMPARABLE};
  comparison.set_metric(spec.metric());
  comparison.set_confidence(1 - kComparisonAlpha);
  comparison.set_verdict(
      gravest(verdicts, {v1::WORSE, v1::INCOMPARABLE, v1::INCONCLUSIVE, v1::BETTER, v1::SAME}));
  add_totals(comparison);
  if (!spec.has_fail_above()) return;
  comparison.set_fail_above(spec.fail_above());
  comparison.set_gate(gravest_gate(gates));
}

}  // namespace

std::size_t fewest_pairs(std::size_t commands, const v1::CompareSpec& spec) {
  return SequentialTest::fewest(alpha_for(commands, spec));
}

bool is_decided(const std::vector<v1::Case*>& commands, const v1::CompareSpec& spec) {
  const v1::Case& base = *commands.front();
  const Rule rule = rule_for(base, spec.metric(), spec, commands.size());
  return std::all_of(commands.begin() + 1, commands.end(), [&](const v1::Case* changed) {
    const Comparison::Row row = make_row(base, *changed, spec.metric(), rule);
    // Without a sample that was kept, every metric looks unavailable.
    if (row.verdict() == v1::INCOMPARABLE) {
      return metric_of(base, kWallTime).has_median() && metric_of(*changed, kWallTime).has_median();
    }
    return row.verdict() != v1::INCONCLUSIVE &&
           (!spec.has_fail_above() || gate_of(row, spec.fail_above()) != Comparison::UNDECIDED);
  });
}

v1::Comparison compare_cases(const v1::Run& run) {
  const v1::CompareSpec& spec = run.spec().command().compare();
  const std::size_t commands = run.spec().command().commands_size();
  Comparison comparison;
  comparison.set_cores(run.cases(0).cpus_size());
  *comparison.mutable_warnings() = run.warnings();
  warn_of_lone_regions(run, comparison);
  std::vector<std::string> sides;
  for (const v1::Case& each : run.cases()) {
    if (!is_region(each)) sides.push_back(parameter_of(each, "side"));
  }
  const auto side_of = [&](const v1::Case& each) {
    return static_cast<std::uint32_t>(std::ranges::find(sides, parameter_of(each, "side")) -
                                      sides.begin());
  };
  for (const v1::Case& changed : run.cases()) {
    for (const v1::Case& base : run.cases()) {
      if (side_of(base) != 0 || side_of(changed) == 0 || is_region(base) != is_region(changed) ||
          parameter_of(base, "region") != parameter_of(changed, "region")) {
        continue;
      }
      for (Comparison::Row& row : rows_of(base, changed, spec, commands)) {
        row.set_side(side_of(changed));
        *comparison.add_rows() = std::move(row);
      }
    }
  }
  conclude(spec, true, comparison);
  if (run.spec().command().has_builds()) judge_builds(run, comparison);
  return comparison;
}

void conclude_suite(const v1::CompareSpec& spec, v1::Comparison& comparison) {
  conclude(spec, comparison.unmatched().empty(), comparison);
  sort_by_change(comparison);
}

}  // namespace counters::analysis
