#include "separate_rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/drift.hpp"
#include "analysis/median.hpp"
#include "analysis/rank_test.hpp"
#include "analysis/verdict.hpp"
#include "configurations.hpp"
#include "proto/quantities.hpp"
#include "proto/runs.hpp"
#include "rows.hpp"

namespace counters::analysis {
namespace {

using Row = v1::Comparison::Row;

struct Candidate {
  const Match& match;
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
  const v1::Host& before = match.base.run->host();
  const v1::Host& after = match.changed.run->host();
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
Candidate make_candidate(const Match& match, const std::string& metric) {
  const v1::Case& base = *match.base.measured;
  const v1::Case& changed = *match.changed.measured;
  const v1::Metric& before = metric_of(base, metric);
  const v1::Metric& after = metric_of(changed, metric);
  Candidate made{match, begin_row(base, changed, metric), kept_values(base, metric),
                 kept_values(changed, metric),
                 std::max(nature_of(metric, before), nature_of(metric, after))};
  if (before.exact() || after.exact()) made.nature = Nature::kExact;
  // A tool may give a summary without its samples.
  if (made.base.empty() && before.has_median()) made.base = {before.median()};
  if (made.changed.empty() && after.has_median()) made.changed = {after.median()};
  Row& row = made.row;
  row.set_base_samples(static_cast<std::uint32_t>(made.base.size()));
  row.set_new_samples(static_cast<std::uint32_t>(made.changed.size()));
  row.set_optimised_away(is_optimised_away(match.base, match.changed) ||
                         is_optimised_away(match.changed, match.base));

  std::optional<std::string> obstacle = find_other_tool(match);
  if (!obstacle) obstacle = find_mismatch(base, changed, metric);
  if (row.optimised_away()) {
    obstacle = "its time is under 0.01 ns, so its work was optimised away";
  } else if (!obstacle) {
    obstacle = find_other_cpu(match);  // Two machines still have a ratio, though no verdict.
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

/// Of the other runs on the host that both sides were measured on, in the baseline's configuration.
std::vector<double> earlier_medians(const Match& match, const std::string& metric,
                                    const HistoryOf& history_of) {
  const v1::Host& host = match.base.run->host();
  if (host.name().empty() || host.name() != match.changed.run->host().name()) return {};
  const v1::Metric& kind = metric_of(*match.base.measured, metric);
  const v1::CaseSummaries history = history_of(match.base.measured->key());
  const std::set<std::string> alternating = alternating_parameters(history);
  const Configuration own =
      configuration_of(lasting_parameters(*match.base.run, *match.base.measured), alternating);
  std::vector<double> medians;
  for (const v1::CaseSummary& run : history.summaries()) {
    const auto found = run.metrics().find(metric);
    if (found != run.metrics().end() && run.host() == host.name() &&
        run.cpu_model() == host.cpu_model() && run.run() != match.base.run->id() &&
        run.run() != match.changed.run->id() && found->second.source() == kind.source() &&
        found->second.scope() == kind.scope() &&
        configuration_of(run.parameters(), alternating) == own) {
      medians.push_back(found->second.median());
    }
  }
  constexpr std::ptrdiff_t kRecentRuns = 100;
  return {medians.end() - std::min(std::ssize(medians), kRecentRuns), medians.end()};
}

double allow_for_drift(Candidate& of, std::size_t rows, const HistoryOf& history_of) {
  const v1::Case& base = *of.match.base.measured;
  const v1::Case& changed = *of.match.changed.measured;
  const std::vector<double> medians = earlier_medians(of.match, of.row.metric(), history_of);
  const std::optional<double> learned = learned_drift(medians, rows);
  if (learned) of.row.set_drift_runs(static_cast<std::uint32_t>(medians.size()));
  double drift = learned.value_or(
      assumed_drift(std::max(relative_spread(of.base), relative_spread(of.changed)),
                    std::min(seconds_covered(base), seconds_covered(changed)), rows));
  if (of.row.unit() == "ns" || of.row.metric() == kThroughput) {
    const bool is_slower = (of.row.ratio() > 1) != of.row.higher_is_better();
    drift += std::max(0.0, slowdown_by_evidence(base, changed) * (is_slower ? 1 : -1));
  }
  of.row.set_drift(std::expm1(drift));
  return drift;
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

void judge_varying(Candidate& of, double margin, std::size_t rows, const HistoryOf& history_of) {
  Row& row = of.row;
  if (std::min(of.base.size(), of.changed.size()) < 3 ||
      least_rank_p(of.base.size(), of.changed.size()) > kDiffAlpha) {
    row.set_verdict(v1::INCONCLUSIVE);
    return row.set_reason("the samples are too few; a verdict needs 4 on each side");
  }
  // Ranks can say no more than that the sides are apart, which among many rows may not pass the
  // correction. The interval is corrected too, and then decides alone.
  const bool is_apart = std::ranges::min(of.changed) > std::ranges::max(of.base) ||
                        std::ranges::max(of.changed) < std::ranges::min(of.base);
  const bool is_significant = row.corrected_p() <= kDiffAlpha || is_apart;
  const bool drifts = of.nature == Nature::kDrifting;
  if (!row.has_ratio() || row.base() == 0) {
    // No allowance can be scaled to zero.
    return set_verdict(row, is_significant && row.base() != row.new_() && (!drifts || is_apart),
                       margin);
  }
  const double reach = std::exp(
      std::hypot(sampling_error(of, rows), drifts ? allow_for_drift(of, rows, history_of) : 0));
  const double low = row.ratio() / reach;
  const double high = row.ratio() * reach;
  // The interval claims no more than the rank test does.
  set_interval(row, is_significant ? low : std::min(low, 1.0),
               is_significant ? high : std::max(high, 1.0));
  set_verdict(row, is_significant && (low > 1 || high < 1), margin);
}

}  // namespace

std::vector<Row> judge_separate(const std::vector<Match>& matches, const std::string& metric,
                                double margin, const HistoryOf& history_of) {
  std::vector<Candidate> candidates;
  std::vector<double> p_values;
  for (const Match& match : matches) {
    const Candidate& made = candidates.emplace_back(make_candidate(match, metric));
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
      judge_varying(each, margin, corrected.size(), history_of);
    }
    rows.push_back(std::move(each.row));
  }
  return rows;
}

}  // namespace counters::analysis
