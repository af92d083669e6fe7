#include "views/text/change_cells.hpp"

#include <fmt/format.h>

#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "proto/runs.hpp"
#include "views/document/numbers.hpp"
#include "views/text/run_parts.hpp"

namespace counters::views {
namespace {

/// Names the benchmarks that keep the gate from passing, as in ` for parse, sort`. Empty if the
/// comparison has only one benchmark.
std::string gate_holders(const v1::Comparison& comparison) {
  constexpr std::size_t kMostNamed = 5;
  std::vector<std::string> names;
  std::size_t benchmarks = comparison.unmatched_size();
  const auto add = [&](const std::string& name) {
    if (names.size() > kMostNamed || std::ranges::count(names, name) == 0) names.push_back(name);
  };
  for (const ComparisonRow& row : comparison.rows()) {
    benchmarks += row.decides() ? 1 : 0;
    if (!row.has_gate() || row.gate() != comparison.gate()) continue;
    const bool names_side =
        comparison.sides_size() > 2 && int(row.side()) < comparison.sides_size();
    add(names_side ? fmt::format("{} [{}]", row.name(), comparison.sides(int(row.side())))
                   : row.name());
  }
  if (comparison.gate() == v1::Comparison::UNDECIDED) {
    for (const v1::Comparison::Unmatched& each : comparison.unmatched()) {
      if (each.blocks_gate()) add(each.name());
    }
    for (const v1::Build& build : comparison.builds()) {
      if (build.has_failure()) add(build.name());
    }
  }
  const bool is_alone =
      benchmarks <= 1 && comparison.sides().empty() && comparison.builds().empty();
  if (comparison.gate() == v1::Comparison::PASSED || names.empty() || is_alone) return "";
  const std::size_t unnamed = names.size() - std::min(names.size(), kMostNamed);
  names.resize(names.size() - unnamed);
  for (std::string& name : names) name = shortened(name, 60);
  return fmt::format(" for {}{}", fmt::join(names, ", "),
                     unnamed > 0 ? fmt::format(" and {} more", unnamed) : "");
}

}  // namespace

std::string percent_change(double ratio) {
  const double percent = 100 * (ratio - 1);
  if (percent == 0) return "0%";
  return fmt::format("{:+.{}f}%", percent,
                     std::abs(percent) < 1     ? 2
                     : std::abs(percent) < 100 ? 1
                                               : 0);
}

std::string change_interval(const ComparisonRow& row) {
  if (!row.has_low() || !row.has_high()) return "";
  return percent_change(row.low()) + " to " + percent_change(row.high());
}

std::string verdict_word(const ComparisonRow& row) {
  const bool is_worse = row.verdict() == v1::WORSE;
  if (row.verdict() == v1::SAME) return "same";
  if (row.verdict() == v1::INCONCLUSIVE) return "inconclusive";
  if (row.verdict() == v1::INCOMPARABLE) return "incomparable";
  if (row.unit() == "ns") return is_worse ? "slower" : "faster";
  if (row.higher_is_better()) return is_worse ? "lower" : "higher";
  return is_worse ? "more" : "less";
}

std::string verdict_cell(const ComparisonRow& row) {
  return verdict_word(row) + (row.means().decide() ? " on average" : "");
}

void add_mean_columns(Grid& grid) {
  for (const char* heading : {"mean_ratio", "mean_low", "mean_high"})
    grid.columns.push_back({heading, Column::kRight});
}

void add_mean_fields(const ComparisonRow& row, std::vector<std::string>& fields) {
  const v1::Comparison::Means& means = row.means();
  fields.insert(fields.end(), {number_field(means.has_ratio(), means.ratio()),
                               number_field(means.has_low(), means.low()),
                               number_field(means.has_high(), means.high())});
}

Column interval_column(const v1::Comparison& comparison) {
  return {fmt::format("{:g}% interval", 100 * comparison.confidence()), Column::kRight};
}

std::string overall_line(const v1::Comparison& comparison) {
  const bool is_good = comparison.verdict() == v1::SAME || comparison.verdict() == v1::BETTER;
  const bool is_blocked = comparison.has_gate() && comparison.gate() != v1::Comparison::PASSED;
  if (comparison.of_harness() && comparison.gate() == v1::Comparison::PASSED &&
      comparison.verdict() == v1::INCONCLUSIVE)
    return "Overall: within the limit.";
  return fmt::format(
      "Overall: {}.",
      v1::Verdict_Name(is_good && is_blocked ? v1::INCONCLUSIVE : comparison.verdict()));
}

std::string gate_line(const v1::Comparison& comparison) {
  const char* answer = "could be neither shown nor ruled out";
  if (comparison.gate() == v1::Comparison::PASSED) answer = "is ruled out";
  if (comparison.gate() == v1::Comparison::EXCEEDED) answer = "is shown";
  std::string line = fmt::format("Worse by more than {:g}% {}{}.", 100 * comparison.fail_above(),
                                 answer, gate_holders(comparison));
  const auto under_floor = std::ranges::find_if(comparison.rows(), [&](const ComparisonRow& row) {
    return row.decides() && row.ratio() - 1 > comparison.fail_above() &&
           row.new_() - row.base() <= row.floor();
  });
  if (comparison.gate() != v1::Comparison::UNDECIDED || under_floor == comparison.rows().end())
    return line;
  return fmt::format("{} Below {}, a difference may have causes outside the code.", line,
                     quantity(under_floor->floor(), under_floor->unit()));
}

std::string tail_text(const v1::Tail& tail, const std::string& unit) {
  const std::string how_often = tail.share() > 0.15
                                    ? fmt::format("{:.0f}% of executions", 100 * tail.share())
                                    : fmt::format("1 execution in {:.0f}", 1 / tail.share());
  return fmt::format("{} {} {:.1f} times as {}", how_often, unit == "ns" ? "took" : "cost",
                     tail.factor(), unit == "ns" ? "long" : "much");
}

std::optional<std::string> means_line(const ComparisonRow& row) {
  const v1::Comparison::Means& means = row.means();
  const bool differs = means.has_ratio() && row.has_ratio() &&
                       std::abs(means.ratio() / row.ratio() - 1) >= kMeanWorthShowing;
  if (!row.has_means() || !(means.decide() || differs || row.verdict() == v1::INCONCLUSIVE))
    return std::nullopt;
  if (row.verdict() == v1::INCONCLUSIVE && !differs && !means.has_low()) return std::nullopt;
  std::string line = fmt::format("On average {} against {}", quantity(means.new_(), row.unit()),
                                 quantity(means.base(), row.unit()));
  if (means.has_ratio()) line += ", " + percent_change(means.ratio());
  if (means.has_low()) {
    line += fmt::format(" (99% interval {} to {})", percent_change(means.low()),
                        percent_change(means.high()));
  }
  if (means.has_tail())
    line += fmt::format(": {} as the baseline", tail_text(means.tail(), row.unit()));
  return line + ".";
}

std::optional<std::string> missed_line(const v1::Comparison& comparison) {
  constexpr double kRareEnough = 0.05;
  double missed = 0;
  for (const ComparisonRow& row : comparison.rows()) {
    const bool claims_no_harm = row.verdict() == v1::SAME || row.verdict() == v1::BETTER ||
                                comparison.gate() == v1::Comparison::PASSED;
    if (row.decides() && claims_no_harm) missed = std::max(missed, row.means().missed_share());
  }
  if (missed <= kRareEnough) return std::nullopt;
  return fmt::format(
      "With so few {}, a slowdown that occurs in less than {:.0f}% of them could have been missed.",
      comparison.of_harness() ? "slices" : "executions", std::ceil(100 * missed));
}

}  // namespace counters::views
