#include "analysis/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/figure.hpp"
#include "analysis/sequential.hpp"
#include "analysis/verdict.hpp"
#include "causes.hpp"
#include "proto/runs.hpp"

namespace counters::analysis {
namespace {

using v1::Comparison;

/// Two copies of one program can differ by this much for good, by where their pages lie.
constexpr double kProcessFloorNs = 80'000;

double alpha_for(std::size_t commands) {
  return kComparisonAlpha / static_cast<double>(commands - 1);
}



Rule rule_for(const v1::Case& base, const std::string& metric, const v1::CompareSpec& spec,
              std::size_t commands) {
  Rule rule{.alpha = alpha_for(commands),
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

/// A count that was scaled on one side is still the same count.
std::optional<std::string> find_mismatch(const v1::Metric& base, const v1::Metric& changed) {
  if (!base.has_median() || !changed.has_median()) {
    const v1::Metric& missing = base.has_median() ? changed : base;
    return missing.has_reason() ? missing.reason() : "one side does not have the metric";
  }
  const auto kind = [](const v1::Metric& of) {
    return of.source() == v1::SCALED ? v1::HARDWARE : of.source();
  };
  if (kind(base) == kind(changed) && base.scope() == changed.scope()) return std::nullopt;
  return fmt::format("one side is {} in scope {}, the other {} in scope {}",
                     v1::Source_Name(base.source()), v1::Scope_Name(base.scope()),
                     v1::Source_Name(changed.source()), v1::Scope_Name(changed.scope()));
}

double cpu_time_of(const v1::Case& of) {
  return metric_of(of, kUserTime).median() + metric_of(of, kSystemTime).median();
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
  const v1::Metric& before = metric_of(base, metric);
  const v1::Metric& after = metric_of(changed, metric);
  Comparison::Row row;
  row.set_name(changed.name());
  row.set_base_case(base.name());
  row.set_new_case(changed.name());
  row.set_metric(metric);
  row.set_unit(before.unit());
  row.set_source(weakest(before.source(), after.source()));
  const std::vector<Pair> pairs = pairs_of(base, changed, metric);
  std::optional<std::string> mismatch = find_mismatch(before, after);
  if ((metric == kUserTime || metric == kSystemTime) &&
      std::min(cpu_time_of(base), cpu_time_of(changed)) < kLeastTickedNs) {
    mismatch = "below 0.1 s the kernel's ticks cannot split user from system time; use task-clock";
  }
  if (mismatch) {
    if (before.has_median()) row.set_base(before.median());
    if (after.has_median()) row.set_new_(after.median());
    row.set_verdict(v1::INCOMPARABLE);
    row.set_reason(*mismatch);
  } else if (pairs.empty()) {
    row.set_verdict(v1::INCONCLUSIVE);
    row.set_reason("no round has a value on both sides");
  } else {
    judge_pairs(pairs, rule, row);
  }
  return row;
}

void add_rows(const v1::Case& base, const v1::Case& changed, const v1::CompareSpec& spec,
              std::size_t commands, Comparison& comparison) {
  std::vector<Comparison::Row> rows;
  for (const std::string& metric : base.metric_order()) {
    rows.push_back(make_row(base, changed, metric, rule_for(base, metric, spec, commands)));
    rows.back().set_decides(metric == spec.metric() && !is_region(base));
  }
  add_causes(busy_row(base, changed), rows);
  comparison.mutable_rows()->Add(rows.begin(), rows.end());
}

template <typename Value>
Value gravest(const std::vector<Value>& values, std::initializer_list<Value> from_gravest) {
  return *std::find_first_of(from_gravest.begin(), from_gravest.end() - 1, values.begin(),
                             values.end());
}

void conclude(const v1::Case& baseline, const v1::CompareSpec& spec, std::size_t commands,
              Comparison& comparison) {
  std::vector<v1::Verdict> verdicts;
  std::vector<Comparison::Gate> gates;
  double logarithms = 0;
  bool has_ratios = true;
  for (const Comparison::Row& row : comparison.rows()) {
    if (!row.decides()) continue;
    verdicts.push_back(row.verdict());
    gates.push_back(
        gate_of(row, rule_for(baseline, spec.metric(), spec, commands), spec.fail_above()));
    has_ratios = has_ratios && row.has_ratio();
    if (has_ratios) logarithms += std::log(row.ratio());
  }
  if (verdicts.empty()) {
    verdicts = {v1::INCOMPARABLE};
    gates = {Comparison::UNDECIDED};
    has_ratios = false;
  }
  comparison.set_verdict(
      gravest(verdicts, {v1::WORSE, v1::INCOMPARABLE, v1::INCONCLUSIVE, v1::BETTER, v1::SAME}));
  if (has_ratios) {
    comparison.set_geomean(std::exp(logarithms / static_cast<double>(verdicts.size())));
  }
  if (spec.has_fail_above()) {
    comparison.set_gate(
        gravest(gates, {Comparison::EXCEEDED, Comparison::UNDECIDED, Comparison::PASSED}));
  }
}

}  // namespace

std::size_t fewest_pairs(std::size_t commands) {
  return SequentialTest::fewest(alpha_for(commands));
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
           (!spec.has_fail_above() ||
            gate_of(row, rule, spec.fail_above()) != Comparison::UNDECIDED);
  });
}

v1::Comparison compare_cases(const v1::Run& run) {
  const v1::CompareSpec& spec = run.spec().command().compare();
  const std::size_t commands = run.spec().command().commands_size();
  Comparison comparison;
  comparison.set_metric(spec.metric());
  comparison.set_cores(run.cases(0).cpus_size());
  comparison.set_confidence(1 - kComparisonAlpha);
  *comparison.mutable_warnings() = run.warnings();
  const v1::Case& baseline = run.cases(0);
  const auto is_baselines = [&](const v1::Case& each) {
    return parameter_of(each, "side") == parameter_of(baseline, "side");
  };
  for (const v1::Case& changed : run.cases()) {
    for (const v1::Case& base : run.cases()) {
      if (is_baselines(base) && !is_baselines(changed) && is_region(base) == is_region(changed) &&
          parameter_of(base, "region") == parameter_of(changed, "region")) {
        add_rows(base, changed, spec, commands, comparison);
      }
    }
  }
  conclude(baseline, spec, commands, comparison);
  return comparison;
}

}  // namespace counters::analysis
