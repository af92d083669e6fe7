#include "analysis/compare/comparison.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/compare/causes.hpp"
#include "analysis/compare/conclusion.hpp"
#include "analysis/compare/means.hpp"
#include "analysis/compare/rows.hpp"
#include "analysis/compare/verdict.hpp"
#include "analysis/statistics/rank_test.hpp"
#include "analysis/statistics/sequential.hpp"
#include "base/text.hpp"
#include "proto/runs.hpp"

namespace counters::analysis {
namespace {

using v1::Comparison;

/// Two copies of one program can differ by this much for good, by where their pages lie.
constexpr double kProcessFloorNs = 80'000;

/// Executions that are slow once in 20 are then among the samples 99 times in 100.
constexpr std::size_t kPairsForNoHarm = 90;
constexpr std::size_t kBriefPairsForNoHarm = 30;

double alpha_for(std::size_t commands, const v1::CompareSpec& spec) {
  return kComparisonAlpha / static_cast<double>((commands - 1) * std::max(spec.suite_size(), 1U));
}

Rule rule_for(const v1::Case& base, const std::string& metric, const v1::CompareSpec& spec,
              std::size_t commands) {
  Rule rule{.alpha = alpha_for(commands, spec),
            .margin = spec.margin(),
            .higher_is_better = is_higher_better(metric, metric_of(base, metric))};
  if (is_region(base) || base.has_benchmark()) return rule;
  if (metric_of(base, metric).unit() == "ns") rule.floor = kProcessFloorNs;
  if (metric.starts_with("cycles") || metric.starts_with("cpu-cycles")) {
    rule.floor = kProcessFloorNs * metric_of(base, kFrequency).median() / 1e9;
  }
  return rule;
}

using ByRound = std::vector<std::pair<std::uint32_t, double>>;

std::vector<Pair> pair_by_round(const ByRound& base, const ByRound& changed) {
  const std::map<std::uint32_t, double> others(changed.begin(), changed.end());
  std::vector<Pair> pairs;
  for (const auto& [round, value] : base) {
    if (const auto other = others.find(round); other != others.end()) {
      pairs.push_back({value, other->second});
    }
  }
  return pairs;
}

std::vector<Pair> pairs_of(const v1::Case& base, const v1::Case& changed,
                           const std::string& metric) {
  const auto kept = [&](const v1::Case& of) {
    ByRound values;
    for (const v1::Sample& sample : of.samples()) {
      const auto value = sample.values().find(metric);
      if (!sample.has_set_aside() && value != sample.values().end()) {
        values.emplace_back(sample.round(), value->second);
      }
    }
    return values;
  };
  return pair_by_round(kept(base), kept(changed));
}

/// Simulations do not disturb each other, so any two make a pair. While they are too few for the
/// paired test, their extremes decide: that is enough where they lie apart or close together.
void judge_passes(const v1::Metric& base, const v1::Metric& changed, const Rule& rule,
                  Comparison::Row& row) {
  const std::vector<double> before(base.passes().begin(), base.passes().end());
  const std::vector<double> after(changed.passes().begin(), changed.passes().end());
  const std::size_t count = std::min(before.size(), after.size());
  if (count >= SequentialTest::fewest(rule.alpha) && !(base.exact() && changed.exact())) {
    std::vector<Pair> pairs;
    for (std::size_t pass = 0; pass < count; ++pass) pairs.push_back({before[pass], after[pass]});
    return judge_pairs(pairs, rule, row);
  }
  judge_exact(before, after, rule.margin, row);
  if (!row.has_low()) return;
  Comparison::Means& means = *row.mutable_means();
  means.set_base(base.mean());
  means.set_new_(changed.mean());
  means.set_ratio(changed.mean() / base.mean());
  means.set_low(row.low());
  means.set_high(row.high());
  means.set_missed_share(missed_share(after.size()));
}

/// User plus system time, which unlike task-clock includes each exit; a region has only the latter.
Comparison::Row busy_row(const v1::Case& base, const v1::Case& changed) {
  std::vector<Pair> pairs = pairs_of(base, changed, kUserTime);
  const std::vector<Pair> system = pairs_of(base, changed, kSystemTime);
  for (std::size_t index = 0; index < std::min(pairs.size(), system.size()); ++index) {
    pairs[index].base += system[index].base;
    pairs[index].changed += system[index].changed;
  }
  if (pairs.empty()) pairs = pairs_of(base, changed, kTaskClock);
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
  } else if (row.source() == v1::SIMULATED || !metric_of(base, metric).passes().empty()) {
    judge_passes(metric_of(base, metric), metric_of(changed, metric), rule, row);
  } else if (pairs.empty()) {
    row.set_verdict(v1::INCONCLUSIVE);
    row.set_reason("no round has a value on both sides");
  } else if (base.has_benchmark()) {
    // Time that a slice lost cannot be taken off, as only a part of the process is timed.
    judge_pairs(pairs, rule, row);
  } else {
    judge_pairs(pairs, rule, row,
                pair_by_round(values_for_mean(base, metric), values_for_mean(changed, metric)));
  }
  const bool has_few_passes =
      metric_of(base, metric).few_passes() || metric_of(changed, metric).few_passes();
  if (has_few_passes && row.verdict() != v1::INCOMPARABLE) withhold_for_few_passes(row);
  return row;
}

/// Such a region has no row, and may be lost behind a wrapper.
void warn_of_lone_regions(const v1::Run& run, Comparison& comparison) {
  std::map<std::string, int> sides_with;
  for (const v1::Case& each : run.cases()) {
    if (const auto path = region_of(each)) ++sides_with[*path];
  }
  std::vector<std::string> lone;
  for (const auto& [path, sides] : sides_with) {
    if (sides < run.spec().command().commands_size()) lone.push_back(shortened(path, 60));
  }
  if (lone.empty()) return;
  add_warning(comparison, "regions-differ",
              fmt::format("not every command reported these regions: {}", fmt::join(lone, ", ")));
}

void conclude_pairs(const v1::CompareSpec& spec, Comparison& comparison) {
  comparison.set_metric(spec.metric());
  comparison.set_confidence(1 - kComparisonAlpha);
  conclude(spec, Pairing::kTogether, comparison);
}

}  // namespace

std::size_t fewest_pairs(std::size_t commands, const v1::CompareSpec& spec) {
  return SequentialTest::fewest(alpha_for(commands, spec));
}

PassCounts passes_needed(std::size_t commands, const v1::CompareSpec& spec) {
  const double alpha = alpha_for(std::max<std::size_t>(commands, 2), spec);
  // At worst a count has two values, as likely as each other, and each side keeps drawing one.
  PassCounts needed{.to_be_exact = static_cast<std::size_t>(std::ceil(std::log2(2 / alpha) / 2))};
  needed.to_be_apart = needed.to_be_exact;
  while (least_rank_p(needed.to_be_exact, needed.to_be_apart) > alpha) ++needed.to_be_apart;
  return needed;
}

bool is_decided(const std::vector<v1::Case*>& commands, const v1::CompareSpec& spec) {
  const v1::Case& base = *commands.front();
  const Rule rule = rule_for(base, spec.metric(), spec, commands.size());
  return std::all_of(commands.begin() + 1, commands.end(), [&](const v1::Case* changed) {
    const Comparison::Row row = make_row(base, *changed, spec.metric(), rule);
    const bool has_many = !metric_of(base, spec.metric()).passes().empty() ||
                          std::size_t(changed->samples_size()) >=
                              (spec.brief() ? kBriefPairsForNoHarm : kPairsForNoHarm);
    // Without a sample that was kept, every metric looks unavailable. And two programs that both
    // fail now and then need not have shown it yet.
    if (row.verdict() == v1::INCOMPARABLE) {
      const bool fails_sometimes =
          exit_statuses(base).size() > 1 || exit_statuses(*changed).size() > 1;
      // Without a PMU, one tick in the kernel among very few samples leaves no IPC.
      constexpr int kPairsToMissIpc = 12;
      if (spec.metric() == kIpc && changed->samples_size() < kPairsToMissIpc) return false;
      return metric_of(base, kWallTime).has_median() &&
             metric_of(*changed, kWallTime).has_median() && (has_many || !fails_sometimes);
    }
    // A few more pairs tell whether it is only the mean that has changed.
    if (row.means().decide() && !has_many) return false;
    if (row.verdict() == v1::WORSE && !spec.has_fail_above()) return true;
    const Comparison::Gate gate = gate_of(row, spec.fail_above());
    if (spec.has_fail_above() && gate == Comparison::EXCEEDED) return row.verdict() == v1::WORSE;
    // Every other answer claims that no slow execution lies hidden.
    if (!has_many) return false;
    if (!spec.has_fail_above()) {
      return row.verdict() != v1::INCONCLUSIVE || is_under_floor(row, rule.margin);
    }
    return (spec.brief() || is_typical_decided(row, rule.margin)) &&
           (gate == Comparison::PASSED ||
            (row.ratio() > 1 && is_under_floor(row, spec.fail_above())));
  });
}

std::vector<Comparison::Row> compare_metrics(const v1::Case& base, const v1::Case& changed,
                                             const v1::CompareSpec& spec, std::size_t commands) {
  std::vector<Comparison::Row> rows;
  for (const std::string& metric : base.metric_order()) {
    rows.push_back(make_row(base, changed, metric, rule_for(base, metric, spec, commands)));
    rows.back().set_decides(metric == spec.metric() && !is_region(base));
  }
  for (Comparison::Row& row : rows) row.set_side(side_of(changed));
  add_causes(busy_row(base, changed), rows);
  return rows;
}

v1::Comparison compare_cases(const v1::Run& run) {
  const v1::CompareSpec& spec = run.spec().command().compare();
  const std::size_t commands = run.spec().command().commands_size();
  Comparison comparison;
  comparison.set_cores(run.cases(0).cpus_size());
  *comparison.mutable_warnings() = run.warnings();
  warn_of_lone_regions(run, comparison);
  for (std::size_t side = 1; side < commands; ++side) {
    const std::optional<Complaint> complaint = find_complaint(run.cases(0), run.cases(int(side)));
    if (complaint && !complaint->voids_verdict)
      add_warning(comparison, "errors-written", complaint->message);
  }
  for (const v1::Case& changed : run.cases()) {
    for (const v1::Case& base : run.cases()) {
      if (side_of(base) != 0 || side_of(changed) == 0 || region_of(base) != region_of(changed)) {
        continue;
      }
      for (Comparison::Row& row : compare_metrics(base, changed, spec, commands))
        *comparison.add_rows() = std::move(row);
    }
  }
  conclude_pairs(spec, comparison);
  return comparison;
}

void conclude_suite(const v1::CompareSpec& spec, v1::Comparison& comparison) {
  conclude_pairs(spec, comparison);
  sort_by_change(comparison);
}

}  // namespace counters::analysis
