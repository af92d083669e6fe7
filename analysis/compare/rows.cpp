#include "analysis/compare/rows.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "analysis/evidence/figure.hpp"
#include "base/text.hpp"
#include "proto/runs.hpp"

namespace counters::analysis {
namespace {

using v1::Comparison;

double cpu_time_of(const v1::Case& of) {
  return metric_of(of, kUserTime).median() + metric_of(of, kSystemTime).median();
}

/// A program that fails has done other work, usually much less.
std::optional<std::string> find_other_ending(const v1::Case& base, const v1::Case& changed) {
  const auto failed_share = [](const v1::Case& of) {
    const auto failed = std::ranges::count_if(of.samples(), &v1::Sample::exit_status);
    return static_cast<double>(failed) / std::max(of.samples_size(), 1);
  };
  const std::vector<int> before = exit_statuses(base);
  const std::vector<int> after = exit_statuses(changed);
  if (before != after) {
    return fmt::format("the sides end differently: with {} against {}", describe_statuses(after),
                       describe_statuses(before));
  }
  constexpr double kMostDifference = 0.25;
  if (std::abs(failed_share(base) - failed_share(changed)) <= kMostDifference) return std::nullopt;
  return fmt::format("the sides end differently: {:.0f}% of executions fail against {:.0f}%",
                     100 * failed_share(changed), 100 * failed_share(base));
}

}  // namespace

Comparison::Row begin_row(const v1::Case& base, const v1::Case& changed,
                          const std::string& metric) {
  const v1::Metric& before = metric_of(base, metric);
  const v1::Metric& after = metric_of(changed, metric);
  Comparison::Row row;
  row.set_name(changed.name());
  row.set_base_case(base.name());
  row.set_new_case(changed.name());
  row.set_metric(metric);
  row.set_unit(before.has_median() ? before.unit() : after.unit());
  row.set_source(before.has_median() && after.has_median()
                     ? weakest(before.source(), after.source())
                     : v1::UNAVAILABLE);
  row.set_base_source(before.source());
  row.set_new_source(after.source());
  if (before.source() == v1::SIMULATED) row.set_base_tool(tool_of(before));
  if (after.source() == v1::SIMULATED) row.set_new_tool(tool_of(after));
  row.set_region(is_region(base));
  row.set_higher_is_better(is_higher_better(metric, before));
  if (before.has_median()) row.set_base(before.median());
  if (after.has_median()) row.set_new_(after.median());
  return row;
}

std::optional<Complaint> find_complaint(const v1::Case& base, const v1::Case& changed) {
  constexpr double kSuspiciouslyQuick = 0.75;
  for (const auto& [loud, other] : {std::pair{&changed, &base}, {&base, &changed}}) {
    const v1::Conditions& own = loud->conditions();
    const v1::Conditions& others = other->conditions();
    const bool is_alone = others.has_wrote_errors() && !others.wrote_errors();
    const bool lacks_output =
        own.has_wrote_output() && !own.wrote_output() && others.wrote_output();
    if (!own.wrote_errors() || (!is_alone && !lacks_output)) continue;
    const bool is_quick = metric_of(*loud, kWallTime).median() <
                          kSuspiciouslyQuick * metric_of(*other, kWallTime).median();
    // Where both write errors, those may be only progress or statistics.
    return Complaint{
        fmt::format("{} wrote errors{}, so it may not have done its work; see them with "
                    "--show-output, or if they are expected, add 2>/dev/null under --shell",
                    loud == &base ? "the baseline" : shortened(loud->name(), 80),
                    lacks_output ? " and no output" : " and the other side did not"),
        is_alone && (lacks_output || is_quick)};
  }
  return std::nullopt;
}

std::optional<std::string> find_mismatch(const v1::Case& base, const v1::Case& changed,
                                         const std::string& metric) {
  const v1::Metric& before = metric_of(base, metric);
  const v1::Metric& after = metric_of(changed, metric);
  if (!before.has_median() || !after.has_median()) {
    const v1::Metric& missing = before.has_median() ? after : before;
    return missing.has_reason() ? missing.reason() : "one side does not have the metric";
  }
  if (auto ending = find_other_ending(base, changed)) return ending;
  if (const auto complaint = find_complaint(base, changed); complaint && complaint->voids_verdict)
    return complaint->message;
  if (before.has_doubt() || after.has_doubt()) return (before.has_doubt() ? before : after).doubt();
  if ((metric == kUserTime || metric == kSystemTime) &&
      std::min(cpu_time_of(base), cpu_time_of(changed)) < kLeastTickedNs) {
    return "below 0.1 s the kernel's ticks cannot split user from system time; use task-clock";
  }
  if (before.upper_bound() || after.upper_bound()) {
    const std::string& note = (before.upper_bound() ? before : after).note();
    return "a side's figure is only an upper bound" + (note.empty() ? "" : " (" + note + ")");
  }
  if (before.unit() != after.unit()) {
    return fmt::format("one side is in '{}', the other in '{}'", before.unit(), after.unit());
  }
  if (before.source() == after.source() && tool_of(before) != tool_of(after)) {
    return fmt::format(
        "one side was counted by {}, the other by {}, and two tools' counts differ; measure both "
        "with one",
        printable(tool_of(before)), printable(tool_of(after)));
  }
  if (kind_of(before.source()) == kind_of(after.source()) && before.scope() == after.scope()) {
    return std::nullopt;
  }
  return fmt::format("one side is {} in scope {}, the other {} in scope {}",
                     v1::Source_Name(before.source()), v1::Scope_Name(before.scope()),
                     v1::Source_Name(after.source()), v1::Scope_Name(after.scope()));
}

void set_ratio_of_medians(Comparison::Row& row) {
  const double ratio = row.base() == row.new_() ? 1 : row.new_() / row.base();
  if (std::isnormal(ratio) && ratio > 0 && row.base() >= 0) row.set_ratio(ratio);
}

void set_interval(Comparison::Row& row, double low, double high) {
  if (!std::isnormal(low) || !std::isnormal(high) || low < 0) return;
  row.set_low(low);
  row.set_high(high);
}

void set_verdict(Comparison::Row& row, bool has_changed, double margin) {
  row.set_margin(margin);
  const bool is_bounded = row.has_low() && row.has_high();
  if (has_changed && (!row.has_ratio() || std::abs(row.ratio() - 1) > margin)) {
    row.set_verdict((row.new_() > row.base()) == row.higher_is_better() ? v1::BETTER : v1::WORSE);
  } else if (is_bounded ? 1 - row.low() <= margin && row.high() - 1 <= margin
                        : row.base() == row.new_()) {
    row.set_verdict(v1::SAME);
  } else {
    row.set_verdict(v1::INCONCLUSIVE);
    row.set_reason(row.has_drift() ? "the change is within what separate runs drift by; counterctl "
                                     "compare measures both sides together"
                                   : "the change is within the samples' spread");
  }
}

void judge_exact(const std::vector<double>& base, const std::vector<double>& changed, double margin,
                 Comparison::Row& row) {
  const auto [base_low, base_high] = std::ranges::minmax(base);
  const auto [new_low, new_high] = std::ranges::minmax(changed);
  set_ratio_of_medians(row);
  if (row.has_ratio()) set_interval(row, new_low / base_high, new_high / base_low);
  set_verdict(row, new_low > base_high || new_high < base_low, margin);
  if (row.has_reason()) row.set_reason("the count varies by more than it changed");
}

void withhold_for_few_passes(Comparison::Row& row) {
  row.clear_low();
  row.clear_high();
  row.clear_means();
  row.set_verdict(v1::INCONCLUSIVE);
  row.set_reason("too few passes to know whether the count varies; --simulate takes enough");
}

double worsening_of(const Comparison::Row& row) {
  const double ratio = row.means().decide() ? row.means().ratio() : row.ratio();
  if (ratio > 0) return std::log(ratio) * (row.higher_is_better() ? -1 : 1);
  constexpr double kBeyondAnyRatio = 1e6;
  if (row.verdict() == v1::WORSE) return kBeyondAnyRatio;
  return row.verdict() == v1::BETTER ? -kBeyondAnyRatio : -2 * kBeyondAnyRatio;
}

const Comparison::Row* find_largest_change(const Comparison& comparison) {
  const auto rank = [](const Comparison::Row& row) {
    const bool has_changed = row.verdict() == v1::WORSE || row.verdict() == v1::BETTER;
    return std::tuple(row.verdict() == v1::WORSE, has_changed, row.has_ratio(),
                      std::abs(worsening_of(row)));
  };
  const Comparison::Row* largest = nullptr;
  for (const Comparison::Row& row : comparison.rows()) {
    if (row.decides() && (largest == nullptr || rank(row) > rank(*largest))) largest = &row;
  }
  return largest;
}

void sort_by_change(Comparison& comparison) {
  std::map<std::string, std::size_t> places{{comparison.metric(), 0}};
  for (const Comparison::Row& row : comparison.rows()) places.emplace(row.metric(), places.size());
  const auto order = [&](const Comparison::Row* row) {
    return std::tuple(row->side(), places[row->metric()], -worsening_of(*row));
  };
  std::stable_sort(comparison.mutable_rows()->pointer_begin(),
                   comparison.mutable_rows()->pointer_end(),
                   [&](const auto* a, const auto* b) { return order(a) < order(b); });
}

}  // namespace counters::analysis
