#include "analysis/diff/separate_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/compare/means.hpp"
#include "analysis/compare/rows.hpp"
#include "analysis/compare/verdict.hpp"
#include "analysis/diff/configurations.hpp"
#include "analysis/diff/drift.hpp"
#include "analysis/statistics/median.hpp"
#include "analysis/statistics/rank_test.hpp"
#include "base/quantities.hpp"
#include "proto/runs.hpp"

namespace counters::analysis {
namespace {

using Row = v1::Comparison::Row;

/// No drift or spread explains sides that lie this far apart without any overlap. A neighbour on
/// the physical core can halve a program's speed.
constexpr double kGrossRatio = 2.5;

struct Candidate {
  const MatchedCases& cases;
  Row row;
  std::vector<double> base, changed;
  Nature nature = Nature::kDrifting;
};

bool is_optimised_away(const Benchmark& of, const Benchmark& other) {
  const v1::Metric& time = metric_of(*of.measured, kWallTime);
  if (time.has_median()) return time.median() < kOptimisedAwayNs;
  // Go leaves out a time of 0.
  return of.run->spec().imported().tool() == "go" &&
         (of.measured->metrics().contains(kWallTime) ||
          metric_of(*other.measured, kWallTime).has_median());
}

std::optional<std::string> find_other_cpu(const Match& match) {
  const v1::Host& before = host_of(*match.base.run, *match.base.measured);
  const v1::Host& after = host_of(*match.changed.run, *match.changed.measured);
  if (before.has_cpu_model() && after.has_cpu_model() && before.cpu_model() != after.cpu_model()) {
    return fmt::format("the CPUs differ: {} against {}", after.cpu_model(), before.cpu_model());
  }
  if (before.has_cpu_model() && after.has_cpu_model()) return std::nullopt;
  // Other tools say less of a CPU.
  const auto caches_of = [](const v1::Host& host) {
    std::string sizes;
    for (const v1::Host::Cache& cache : host.caches()) {
      sizes += fmt::format("{}L{} {}", sizes.empty() ? "" : ", ", cache.level(),
                           format_size(cache.bytes()));
    }
    return sizes;
  };
  for (const auto& [first, second] : {std::pair{before.architecture(), after.architecture()},
                                      {caches_of(before), caches_of(after)}}) {
    if (first.empty() || second.empty() || first == second) continue;
    return fmt::format("the CPUs differ: {} against {}", second, first);
  }
  if (before.name().empty() || after.name().empty() || before.name() == after.name() ||
      !before.caches().empty()) {
    return std::nullopt;
  }
  return fmt::format("the hosts differ, and nothing says that their CPUs are alike: {} against {}",
                     after.name(), before.name());
}

std::optional<std::string> find_other_tool(const Match& match) {
  const std::string& first = match.base.run->spec().imported().tool();
  const std::string& second = match.changed.run->spec().imported().tool();
  if (first == second) return std::nullopt;
  return fmt::format("the sources differ: measured by {} against {}",
                     second.empty() ? "counterctl" : second, first.empty() ? "counterctl" : first);
}

/// With its figures, and with a verdict only if it can have no other than INCOMPARABLE.
Candidate make_candidate(const MatchedCases& cases, const std::string& metric) {
  const Match& match = cases.match;
  const v1::Case& base = *match.base.measured;
  const v1::Case& changed = *match.changed.measured;
  const v1::Metric& before = metric_of(base, metric);
  const v1::Metric& after = metric_of(changed, metric);
  Candidate made{cases, begin_row(base, changed, metric), kept_values(base, metric),
                 kept_values(changed, metric),
                 std::max(nature_of(metric, before), nature_of(metric, after))};
  // A count that is exact on one side may have come to depend on a seed on the other.
  const auto varies = [](const v1::Metric& of) {
    return !of.exact() && (of.passes_size() > 3 || of.few_passes());
  };
  if ((before.exact() || after.exact()) && !varies(before) && !varies(after)) {
    made.nature = Nature::kExact;
  }
  // A tool may give a summary without its samples.
  if (made.base.empty() && before.has_median()) made.base = {before.median()};
  if (made.changed.empty() && after.has_median()) made.changed = {after.median()};
  Row& row = made.row;
  row.set_side(cases.side);
  row.set_base_samples(static_cast<std::uint32_t>(made.base.size()));
  row.set_new_samples(static_cast<std::uint32_t>(made.changed.size()));
  row.set_optimised_away(is_optimised_away(match.base, match.changed) ||
                         is_optimised_away(match.changed, match.base));

  std::optional<std::string> obstacle = find_other_tool(match);
  if (match.base.run->spec().has_observed() || match.changed.run->spec().has_observed())
    obstacle = "an observed process repeats no known work; measure a command instead";
  if (!obstacle) obstacle = find_mismatch(base, changed, metric);
  if (!obstacle && (base.has_conditions() || changed.has_conditions())) {
    obstacle = find_other_conditions(cases.base(), cases.changed());
  }
  if (row.optimised_away()) {
    obstacle = "its time is under 0.01 ns, so its work was optimised away";
  } else if (!obstacle) {
    obstacle = find_other_cpu(match);  // Two machines still have a ratio, though no verdict.
    if (!obstacle && match.is_guess) {
      obstacle = fmt::format(
          "{} and {} may be two benchmarks, or one under two values of "
          "GOMAXPROCS; to compare them, give them one name",
          base.name(), changed.name());
    }
    set_ratio_of_medians(row);
  }
  if (obstacle) {
    row.set_verdict(v1::INCOMPARABLE);
    row.set_reason(*obstacle);
  } else {
    row.set_p(rank_test_p(made.base, made.changed));
  }
  return made;
}

struct Drift {
  double allowance = 0;
  std::optional<std::size_t> learned_from;
};

Drift drift_of(const Candidate& of, HostHistory::Figure figure, std::size_t rows) {
  const v1::Case& base = *of.cases.match.base.measured;
  const v1::Case& changed = *of.cases.match.changed.measured;
  const HostHistory& history = of.cases.history();
  const std::vector<PastRun> runs =
      history.runs_with(of.row.metric(), metric_of(base, of.row.metric()), figure);
  const std::optional<LearnedDrift> learned = learned_drift(runs, history.distance_seconds(), rows);
  if (learned && learned->covers_distance) return {learned->allowance, runs.size()};
  const double assumed =
      assumed_drift(std::max(relative_spread(of.base), relative_spread(of.changed)),
                    std::min(seconds_covered(base), seconds_covered(changed)), rows);
  if (learned && learned->allowance > assumed) return {learned->allowance, runs.size()};
  return {assumed};
}

/// The part of the change that the clock speed and waits for a CPU explain.
double explained_by_evidence(const Candidate& of) {
  if (of.row.unit() != "ns" && of.row.metric() != kThroughput) return 0;
  const bool is_slower = (of.row.ratio() > 1) != of.row.higher_is_better();
  const Match& match = of.cases.match;
  return std::max(0.0, slowdown_by_evidence(*match.base.measured, *match.changed.measured) *
                           (is_slower ? 1 : -1));
}

/// A robust spread has about half the degrees of freedom of the usual one.
double sampling_error(const Candidate& of, std::size_t rows) {
  constexpr double kMedianOverMean = 1.2533;
  const auto error_of = [](const std::vector<double>& values) {
    return kMedianOverMean * relative_spread(values) / std::sqrt(values.size());
  };
  return std::hypot(error_of(of.base), error_of(of.changed)) *
         student_bound(kDiffAlpha / static_cast<double>(rows),
                       static_cast<double>(of.base.size() + of.changed.size() - 2) / 2);
}

std::vector<double> mean_values(const v1::Case& of, const std::string& metric,
                                const std::vector<double>& kept) {
  std::vector<double> values;
  for (const auto& [round, value] : values_for_mean(of, metric)) values.push_back(value);
  return values.size() < kept.size() ? kept : values;
}

/// `reach` widens an error by the drift of the given figure.
void judge_means(Candidate& of, double margin, std::size_t rows,
                 const std::function<double(double, HostHistory::Figure)>& reach) {
  const v1::Case& base = *of.cases.match.base.measured;
  const v1::Case& changed = *of.cases.match.changed.measured;
  const SeparateMeans sides{mean_values(base, of.row.metric(), of.base),
                            mean_values(changed, of.row.metric(), of.changed),
                            kDiffAlpha / static_cast<double>(rows),
                            [&](double error) { return reach(error, HostHistory::Figure::kMean); }};
  judge_separate_means(sides, margin, of.row);
  // A sample of many calls has its rare slow ones inside it.
  if (of.row.has_means() && !changed.samples().empty() && changed.samples(0).calls() <= 1) {
    of.row.mutable_means()->set_missed_share(missed_share(sides.changed.size()));
  }
}

void judge_varying(Candidate& of, double margin, std::size_t rows) {
  Row& row = of.row;
  // Ranks can say no more than that the sides are apart, which among many rows may not pass the
  // correction. The interval is corrected too, and then decides alone.
  const bool is_apart = std::ranges::min(of.changed) > std::ranges::max(of.base) ||
                        std::ranges::max(of.changed) < std::ranges::min(of.base);
  const std::size_t fewest = std::min(of.base.size(), of.changed.size());
  const bool is_gross = is_apart && fewest > 1 && row.has_ratio() &&
                        std::max(row.ratio(), 1 / row.ratio()) > kGrossRatio;
  if (!is_gross && (fewest < 3 || least_rank_p(of.base.size(), of.changed.size()) > kDiffAlpha)) {
    row.set_verdict(v1::INCONCLUSIVE);
    return row.set_reason(fmt::format(
        "{}; 4 on each side are enough for a verdict",
        fewest > 1 ? "the samples are too few" : "one sample is too few to show a side's noise"));
  }
  const bool is_significant = row.corrected_p() <= kDiffAlpha || is_apart;
  const bool drifts = of.nature == Nature::kDrifting;
  const auto reach = [&](double error, HostHistory::Figure figure) {
    const Drift drift = drifts ? drift_of(of, figure, rows) : Drift();
    const double explained = drifts ? explained_by_evidence(of) : 0;
    if (drifts && figure == HostHistory::Figure::kMedian) {
      row.set_drift(std::expm1(drift.allowance + explained));
      if (drift.learned_from) row.set_drift_runs(static_cast<std::uint32_t>(*drift.learned_from));
    }
    const double whole = std::hypot(error, drift.allowance + explained);
    return is_gross ? std::min(whole, std::log(kGrossRatio) + explained) : whole;
  };
  if (!row.has_ratio() || row.base() == 0) {
    // No allowance can be scaled to zero.
    set_verdict(row, is_significant && row.base() != row.new_() && (!drifts || is_apart), margin);
  } else {
    const double factor = std::exp(reach(sampling_error(of, rows), HostHistory::Figure::kMedian));
    const double low = row.ratio() / factor;
    const double high = row.ratio() * factor;
    // The interval claims no more than the rank test does.
    set_interval(row, is_significant ? low : std::min(low, 1.0),
                 is_significant ? high : std::max(high, 1.0));
    set_verdict(row, is_significant && (low > 1 || high < 1), margin);
  }
  judge_means(of, margin, rows, reach);
}

}  // namespace

MatchedCases::MatchedCases(const Match& matched, std::uint32_t new_side,
                           const HistoryOf& history_of)
    : match(matched), side(new_side), history_of_(&history_of) {}

v1::CaseSummary MatchedCases::base() const {
  return summarize_without_metrics(*match.base.run, *match.base.measured);
}

v1::CaseSummary MatchedCases::changed() const {
  return summarize_without_metrics(*match.changed.run, *match.changed.measured);
}

const HostHistory& MatchedCases::history() const {
  if (history_) return *history_;
  return history_.emplace(base(), changed(),
                          [&] { return (*history_of_)(match.base.measured->key()); });
}

std::vector<Row> judge_separate(const std::vector<const MatchedCases*>& matches,
                                const std::string& metric, double margin) {
  std::vector<Candidate> candidates;
  std::vector<double> p_values;
  for (const MatchedCases* cases : matches) {
    const Candidate& made = candidates.emplace_back(make_candidate(*cases, metric));
    if (made.row.has_p() && made.nature != Nature::kExact) p_values.push_back(made.row.p());
  }
  const std::vector<double> corrected = corrected_for_number(p_values);
  auto next = corrected.begin();
  std::vector<Row> rows;
  for (Candidate& each : candidates) {
    if (each.row.has_p() && each.nature == Nature::kExact) {
      each.row.clear_p();
      judge_exact(each.base, each.changed, margin, each.row);
    } else if (each.row.has_p()) {
      each.row.set_corrected_p(*next++);
      judge_varying(each, margin, corrected.size());
    }
    rows.push_back(std::move(each.row));
  }
  return rows;
}

}  // namespace counters::analysis
